#pragma once

#include "kernels/codegen/op_forms.h"

/// Many short reductions on the host. Each is first taken down to one vector, and then eight of those to one vector of
/// results, in a third of the shuffles that they take one by one.
namespace opscope::codegen {

/// For a reduction of `x` from this axis on.
bool canFold(const KernelWriter& writer, const TensorType& x, int axis);

/// The "Sum", "Min" or "Max" of `term` along the last axis of `shape`, in memory. Unless it is empty, the formula
/// `finish` is then applied to each result `{}`.
Element writeFold(KernelWriter& writer, std::string_view reduction, const Shape& shape, const Term& term,
                  std::string_view finish = {});

/// The functions that those call.
std::string foldPrelude();

} // namespace opscope::codegen

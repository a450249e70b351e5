#pragma once

#include "engine/workload/workload.h"

namespace opscope {

/// Puts nodes of one graph into the body of a new `map`, `while`, `call` or `host_call`, and gives its path. What
/// other nodes read of them becomes its outputs.
///
/// A call takes the tensors that they read as inputs. A map slices the tensor of the highest rank, and those like it in
/// rank and length. A loop runs ten steps, and carries each result back to an input of the same type. The rest is
/// captured. Throws InputError if another node stands between them.
std::string wrapNodes(Workload& workload, const std::vector<std::string>& paths, std::string_view opName);

} // namespace opscope

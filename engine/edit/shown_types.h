#pragma once

#include "engine/edit/wires.h"

namespace opscope {

struct Inspection;

/// "float32[n, 16]", taken apart. A size is a number, a formula over parameters, or "?".
struct ShownTensor {
    std::string dtype;
    std::vector<std::string> sizes;
};

/// What the checker found to leave an outlet. Empty if that is unknown.
std::string typeTextOf(const Inspection& inspection, const Outlet& outlet);
/// Nothing for a stream, a path, a literal, or an unknown type.
std::optional<ShownTensor> tensorAt(const Inspection& inspection, const Outlet& outlet);
/// The same for what a reference means inside a graph.
std::optional<ShownTensor> tensorRead(const Workload& workload, const Inspection& inspection,
                                      std::string_view graphPath, const Reference& reference);

} // namespace opscope

#pragma once

#include "engine/edit/wires.h"

namespace opscope {

/// A workload that works out what travels along a wire, at a small size.
struct Preview {
    Workload workload;
    /// Which values those are, such as "at n = 4, first slice". It may be empty.
    std::string caption;
};

/// Inside a body it takes the first slice, step or element, and of a stream the first few elements.
/// Throws InputError for paths, which have no values.
Preview previewOf(const Workload& workload, const Outlet& outlet);

} // namespace opscope

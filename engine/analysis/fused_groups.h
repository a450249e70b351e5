#pragma once

#include "engine/store/session.h"

#include <set>

namespace opscope {

/// Drawn nodes whose ops ran in shared kernels.
struct FusedGroup {
    std::set<std::string> nodes;
    /// How many different kernels that is.
    int kernels = 0;
};

/// Of a point's ops. No node is in two groups.
std::vector<FusedGroup> fusedGroups(const std::vector<OpRecord>& ops);

} // namespace opscope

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

/// The node whose `fused` kernel runs the op, if one does.
std::optional<std::string> fusedKernelOwner(const OpRecord& op);
/// Of a point's ops. No node is in two groups.
std::vector<FusedGroup> fusedGroups(const std::vector<OpRecord>& ops);

} // namespace opscope

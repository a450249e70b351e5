#pragma once

#include "engine/store/session.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// What one drawn node cost in one call of the workload. A container includes the nodes inside it.
struct NodeCost {
    /// Each lists the distinct values of the node's own ops. Copies and waits on its behalf do not count.
    std::string requestedDevice;
    std::string device;
    std::string reason;
    CallCounts counts;
    /// Nothing if none of its ops was timed on its own, as inside a fused kernel.
    std::optional<double> totalNs;
    std::optional<double> share;
};

/// The part of the call that a row accounts for. A wait for a busy device is long, but the kernels have that time.
std::optional<double> chargedNs(const OpRecord& op);
/// That of all rows.
double tracedNs(const std::vector<OpRecord>& ops);
/// What shares are parts of: the untraced call, unless the rows add up to more.
double wholeOfCallNs(const std::vector<OpRecord>& ops, const std::optional<Estimate>& callNs);
std::optional<double> shareOf(std::optional<double> partNs, double wholeNs);

/// By node path.
std::map<std::string, NodeCost> nodeCosts(const std::vector<OpRecord>& ops,
                                          const std::optional<Estimate>& callNs = std::nullopt);

} // namespace opscope

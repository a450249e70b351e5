#pragma once

#include "engine/edit/wires.h"
#include "engine/store/session.h"

#include <map>

namespace opscope {

/// Between the host and an accelerator, in one call of the workload.
struct WireCopies {
    std::int64_t count = 0;
    std::int64_t bytes = 0;

    bool operator==(const WireCopies&) const = default;
};

/// The transfers among a point's ops, each by the end of the wire that its value travels along. One that stays inside
/// a node, such as the read-back of a loop's test, has no wire.
std::map<Inlet, WireCopies> copiesOnWires(const Workload& workload, const std::vector<OpRecord>& ops);

} // namespace opscope

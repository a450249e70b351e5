#pragma once

#include "engine/edit/wires.h"
#include "engine/store/session.h"
#include "engine/store/timeline_record.h"

namespace opscope {

/// What the steps of one op have in common.
struct ReplayOp {
    TimelineOp op;
    /// The other nodes whose ops a fused kernel runs.
    std::vector<std::string> fusedNodes;
    /// Of one copy. Events have no sizes, so it is the mean over the call's `copies`. Nothing if it is not known.
    std::optional<std::int64_t> bytes;
    std::int64_t copies = 0;
    /// Where the wire ends that the copied value travels along, if it has one.
    std::optional<Inlet> wire;
};

/// One recorded event.
struct ReplayStep {
    /// Each indexes its list in the ReplayScript.
    std::uint32_t op = 0;
    std::uint32_t lane = 0;
    std::int64_t startNs = 0;
    std::int64_t durationNs = 0;
};

/// A timeline as a sequence, to be shown one event after another.
struct ReplayScript {
    std::vector<ReplayOp> ops;
    std::vector<std::string> lanes;
    /// By rising start, and what encloses others before those.
    std::vector<ReplayStep> steps;
    /// What the timeline lacks, or nothing.
    std::string gaps;
};

/// `rows` are the point's ops. Allocations and idle stages are left out, and so is the host's request for a copy that
/// the device has timed.
ReplayScript replayScriptOf(const TimelineRecord& timeline, const std::vector<OpRecord>& rows,
                            const Workload& workload);

/// "mul", "launch mul" or "upload 64 B".
std::string replayTitle(const ReplayOp& op);
/// "opencl:0", or for a copy "cpu → opencl:0".
std::string replayPlace(const ReplayOp& op);
/// A sentence: the node, the op, where it ran, for how long, and when.
std::string describeStep(const ReplayScript& script, std::size_t index);

} // namespace opscope

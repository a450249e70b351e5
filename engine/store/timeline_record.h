#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// What spans are spent on. Spans of one op share one.
struct TimelineOp {
    /// The path of the drawn node; empty if there is none.
    std::string node;
    std::string op;
    /// "kernel" or a part of the overhead, as in the `ops` view; or "stage", "starved" or "blocked".
    std::string kind;
    std::string device;

    bool operator==(const TimelineOp&) const = default;
};

struct TimelineSpan {
    /// From the start of the call.
    std::int64_t startNs = 0;
    std::int64_t durationNs = 0;
    /// Indexes TimelineRecord::ops.
    std::uint32_t op = 0;
    /// The same for a span of a thread and for the work that it queued on a device. 0 for none.
    std::uint32_t flow = 0;

    std::int64_t endNs() const { return startNs + durationNs; }
    bool operator==(const TimelineSpan&) const = default;
};

enum class LaneKind : std::uint8_t { Thread, Kernels, Copies };

struct TimelineLane {
    std::string name;
    LaneKind kind = LaneKind::Thread;
    std::string device;
    /// From here on its spans were not kept.
    std::optional<std::int64_t> cutAtNs;
    /// In any order, though they pack best by rising start. They may nest or overlap.
    std::vector<TimelineSpan> spans;

    bool operator==(const TimelineLane&) const = default;
};

/// What threads and devices did over one call. It knows nothing of the tracer, so any profiler's trace can fill it.
struct TimelineRecord {
    std::vector<TimelineOp> ops;
    std::vector<TimelineLane> lanes;
    std::int64_t wallNs = 0;
    std::int64_t droppedSpans = 0;
    /// What else is missing from it, or nothing.
    std::string shortfall;

    bool operator==(const TimelineRecord&) const = default;
};

} // namespace opscope

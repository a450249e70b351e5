#pragma once

#include "engine/analysis/csv_table.h"
#include "engine/analysis/timeline_layout.h"

namespace opscope {

struct RulerTick {
    double ns = 0;
    std::string label;
};

/// At most about `most` ticks at round times, each with enough digits to tell it from the next.
std::vector<RulerTick> rulerTicks(TimeRange range, double most);

/// "y/z: mul", or "allocate" for an op of no node.
std::string opCaption(const TimelineOp& op);
/// Some lines: what the span is, when and where it ran, and how long after its launch.
std::string describeSpan(const TimelineLayout& layout, SpanRef ref);
std::string describeLane(const TimelineLane& lane);

/// How many events there are, and how long the call took with tracing on and, if it is known, off.
std::string describeCall(const TimelineLayout& layout, std::optional<double> untracedNs);
/// What is missing from the timeline and how to get it, or nothing.
std::string describeGaps(const TimelineLayout& layout);

/// One row for each span.
CsvTable timelineTable(const TimelineLayout& layout);

} // namespace opscope

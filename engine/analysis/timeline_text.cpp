#include "engine/analysis/timeline_text.h"

#include "engine/analysis/ticks.h"
#include "engine/measure/units.h"
#include "engine/traces/traced_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace opscope {

std::vector<RulerTick> rulerTicks(TimeRange range, double most) {
    // Spans are timed in whole nanoseconds.
    const double stepNs = roundStep(std::max(range.lengthNs / std::max(most, 1.0), 1.0));
    std::vector<RulerTick> ticks;
    const auto last = static_cast<std::int64_t>(std::floor(range.endNs() / stepNs));
    for (auto step = static_cast<std::int64_t>(std::ceil(range.startNs / stepNs)); step <= last; ++step) {
        const double ns = static_cast<double>(step) * stepNs;
        ticks.push_back({ns, step == 0 ? "0" : timeAtTick(ns, stepNs, range.endNs())});
    }
    return ticks;
}

std::string opCaption(const TimelineOp& op) {
    return op.node.empty() || isOwnNode(op.kind) ? shortOpName(op.op) : op.node + ": " + shortOpName(op.op);
}

std::string describeSpan(const TimelineLayout& layout, SpanRef ref) {
    const TimelineSpan& span = layout.span(ref);
    const TimelineOp& op = layout.opOf(ref);
    const TimelineLane& lane = layout.laneOf(ref);
    const auto startNs = static_cast<double>(span.startNs);
    const auto durationNs = static_cast<double>(span.durationNs);
    std::string text = fmt::format("{}\n{} on {}\n{}, from {}", opCaption(op), op.kind,
                                   lane.kind == LaneKind::Thread ? lane.name : lane.device, formatDuration(durationNs),
                                   timeAtTick(startNs, std::max(durationNs / 100, 1.0), startNs));
    if (const std::vector<Arrow> arrows = layout.arrowsOf(ref); !arrows.empty()) {
        const Arrow& arrow = arrows.front();
        const std::string delay =
            formatDuration(static_cast<double>(layout.span(arrow.to).startNs - layout.span(arrow.from).startNs));
        text += arrow.to == ref
                    ? fmt::format("\nstarted {} after {} asked for it", delay, layout.laneOf(arrow.from).name)
                    : fmt::format("\n{} started it {} later", layout.laneOf(arrow.to).device, delay);
        if (arrows.size() > 1) {
            text += fmt::format(", as the first of {}", groupedDigits(std::ssize(arrows)));
        }
    }
    return shortOpName(op.op) == op.op ? text : text + "\n\n" + cutName(op.op, kLongestNameInToolTip);
}

std::string describeLane(const TimelineLane& lane) {
    switch (lane.kind) {
    case LaneKind::Thread:
        return lane.name + ": a thread on the host. A span lies under the one that it is part of.";
    case LaneKind::Kernels:
        return fmt::format("Work that ran on {}, as the device timed it.", lane.device);
    case LaneKind::Copies:
        break;
    }
    return fmt::format("The copies to and from {}, as the device timed them.", lane.device);
}

std::string describeCall(const TimelineLayout& layout, std::optional<double> untracedNs) {
    const std::string events = groupedDigits(layout.spanCount()) + (layout.spanCount() == 1 ? " event" : " events");
    const std::string wall = formatDuration(static_cast<double>(layout.record().wallNs));
    return untracedNs ? fmt::format("{} of one call, which took {} with tracing on and takes {} without.", events, wall,
                                    formatDuration(*untracedNs))
                      : fmt::format("{} over {}, with tracing on.", events, wall);
}

std::string describeGaps(const TimelineLayout& layout) {
    const TimelineRecord& record = layout.record();
    std::string text;
    if (record.droppedSpans > 0) {
        text = fmt::format("Only the first of its {} events were kept; opscope-cli run --timeline-events keeps more.",
                           groupedDigits(layout.spanCount() + record.droppedSpans));
    }
    if (!record.shortfall.empty()) {
        text += fmt::format("{}On the device, {}.", text.empty() ? "" : " ", record.shortfall);
    }
    return text;
}

CsvTable timelineTable(const TimelineLayout& layout) {
    CsvTable table{"lane", "depth", "node", "op", "kind", "device", "start_ns", "duration_ns", "flow"};
    for (std::size_t number = 0; const TimelineLayout::Row& row : layout.rows()) {
        const auto depth = static_cast<std::int64_t>(number++ - layout.rowsOf(row.lane).first);
        for (const TimelineSpan& span : row.spans) {
            const TimelineOp& op = layout.record().ops[span.op];
            table.addRow({layout.record().lanes[row.lane].name, depth, op.node, op.op, op.kind, op.device, span.startNs,
                          span.durationNs, span.flow == 0 ? JsonValue() : JsonValue(std::int64_t{span.flow})});
        }
    }
    return table;
}

} // namespace opscope

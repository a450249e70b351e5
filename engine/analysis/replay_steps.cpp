#include "engine/analysis/replay_steps.h"

#include "engine/analysis/fused_groups.h"
#include "engine/analysis/wire_copies.h"
#include "engine/devices/host_device.h"
#include "engine/measure/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace opscope {
namespace {

bool isCopy(const TimelineOp& op) {
    return op.kind == "transfer";
}

bool isShown(const TimelineOp& op) {
    return op.kind != "allocation" && op.kind != "starved" && op.kind != "blocked";
}

void addSteps(ReplayScript& script, const TimelineRecord& timeline) {
    std::vector<bool> isTimedByDevice(timeline.ops.size());
    for (const TimelineLane& lane : timeline.lanes) {
        for (const TimelineSpan& span : lane.spans) {
            isTimedByDevice.at(span.op) = isTimedByDevice.at(span.op) || lane.kind == LaneKind::Copies;
        }
    }
    for (std::uint32_t number = 0; const TimelineLane& lane : timeline.lanes) {
        script.lanes.push_back(lane.name);
        for (const TimelineSpan& span : lane.spans) {
            if (isShown(timeline.ops[span.op]) && (lane.kind != LaneKind::Thread || !isTimedByDevice[span.op])) {
                script.steps.push_back({span.op, number, span.startNs, span.durationNs});
            }
        }
        ++number;
    }
    std::ranges::stable_sort(script.steps, {},
                             [](const ReplayStep& step) { return std::pair(step.startNs, -step.durationNs); });
}

/// A timeline does not say whose value a copy moves, and a point's rows do. Both list the copies in one order.
void describeCopies(ReplayScript& script, const std::vector<OpRecord>& rows, const Workload& workload) {
    struct Alike {
        std::vector<ReplayOp*> ops;
        std::vector<const OpRecord*> rows;
    };
    std::map<std::tuple<std::string, std::string, std::string>, Alike> copies;
    for (ReplayOp& each : script.ops) {
        if (isCopy(each.op)) {
            copies[{each.op.node, each.op.op, each.op.device}].ops.push_back(&each);
        }
    }
    for (const OpRecord& row : rows) {
        if (row.kind == "transfer") {
            copies[{row.node, row.op, row.device}].rows.push_back(&row);
        }
    }
    for (const auto& [key, alike] : copies) {
        for (std::size_t index = 0; alike.ops.size() == alike.rows.size() && index < alike.ops.size(); ++index) {
            const OpRecord& row = *alike.rows[index];
            ReplayOp& op = *alike.ops[index];
            op.copies = row.calls;
            op.bytes = row.calls > 0 ? std::optional(row.bytes / row.calls) : std::nullopt;
            if (const auto wires = copiesOnWires(workload, {row}); !wires.empty()) {
                op.wire = wires.begin()->first;
            }
        }
    }
}

void addFusedNodes(ReplayOp& kernel, const std::vector<OpRecord>& rows) {
    for (const OpRecord& row : rows) {
        if (row.node != kernel.op.node && fusedKernelOwner(row) == kernel.op.node &&
            std::ranges::count(kernel.fusedNodes, row.node) == 0) {
            kernel.fusedNodes.push_back(row.node);
        }
    }
}

std::string gapsOf(const TimelineRecord& timeline) {
    std::string text;
    if (timeline.droppedSpans > 0) {
        text = fmt::format("The timeline was cut at its cap: {} later events were not recorded.",
                           groupedDigits(timeline.droppedSpans));
    }
    if (!timeline.shortfall.empty()) {
        text += fmt::format("{}On the device, {}.", text.empty() ? "" : " ", timeline.shortfall);
    }
    return text;
}

} // namespace

ReplayScript replayScriptOf(const TimelineRecord& timeline, const std::vector<OpRecord>& rows,
                            const Workload& workload) {
    ReplayScript script{.gaps = gapsOf(timeline)};
    for (const TimelineOp& op : timeline.ops) {
        script.ops.push_back({.op = op});
        if (op.op == "fused" && op.kind == "kernel") {
            addFusedNodes(script.ops.back(), rows);
        }
    }
    describeCopies(script, rows, workload);
    addSteps(script, timeline);
    return script;
}

std::string replayTitle(const ReplayOp& op) {
    std::string name = op.op.op;
    if (op.op.kind == "launch" && name != "launch") {
        return "launch " + name;
    }
    if (op.op.kind == "sync") {
        return "wait for the device";
    }
    return op.bytes ? name + " " + formatBytes(*op.bytes) : name;
}

std::string replayPlace(const ReplayOp& op) {
    const TimelineOp& own = op.op;
    if (isCopy(own) && own.op == "download") {
        return fmt::format("{} → {}", own.device, kHostDeviceName);
    }
    if ((isCopy(own) && own.op == "upload") || own.kind == "launch") {
        return fmt::format("{} → {}", kHostDeviceName, own.device);
    }
    return own.device;
}

std::string describeStep(const ReplayScript& script, std::size_t index) {
    const ReplayStep& step = script.steps.at(index);
    const ReplayOp& op = script.ops.at(step.op);
    const std::string mean = op.bytes && op.copies > 1 ? fmt::format(" (mean of {})", groupedDigits(op.copies)) : "";
    return fmt::format("{}{}{} · {} · {}, from {} into the call · {}", op.op.node.empty() ? "" : op.op.node + ": ",
                       replayTitle(op), mean, replayPlace(op), formatDuration(static_cast<double>(step.durationNs)),
                       formatDuration(static_cast<double>(step.startNs)), script.lanes.at(step.lane));
}

} // namespace opscope

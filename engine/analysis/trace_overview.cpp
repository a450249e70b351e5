#include "engine/analysis/trace_overview.h"

#include "engine/analysis/node_costs.h"
#include "engine/analysis/session_points.h"
#include "engine/measure/point_names.h"
#include "engine/measure/units.h"
#include "engine/traces/traced_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace opscope {
namespace {

bool isWork(const OpRecord& op) {
    return !op.exposedNs && op.totalNs;
}

std::string listed(const JsonObject& facts) {
    std::vector<std::string> entries;
    for (const auto& [key, value] : facts) {
        if (value.as<JsonList>() == nullptr) {
            entries.push_back(key + " " + formatParamValue(value));
        }
    }
    return fmt::format("{}", fmt::join(entries, ", "));
}

void finishStack(TimeStack& stack) {
    std::ranges::stable_sort(stack.parts, std::greater(), &TimePart::ns);
    stack.callNs = stack.partsNs();
}

/// The longest first. A row for which `labelOf` gives nothing is left out.
template <class LabelOf>
std::vector<TimeStack> stacksBy(PointId point, const std::vector<OpRecord>& ops, LabelOf labelOf) {
    std::map<std::string, TimeStack> byLabel;
    for (const OpRecord& op : ops) {
        const double ns = chargedNs(op).value_or(0);
        if (const std::string label = labelOf(op); ns > 0 && !label.empty()) {
            const auto entry = byLabel.try_emplace(label, TimeStack{.id = point, .label = label}).first;
            entry->second.parts.push_back({op.kind, op.node, op.op, ns});
        }
    }
    std::vector<TimeStack> stacks;
    stacks.reserve(byLabel.size());
    for (auto& entry : byLabel) {
        finishStack(stacks.emplace_back(std::move(entry.second)));
    }
    std::ranges::stable_sort(stacks, std::greater(), &TimeStack::callNs);
    return stacks;
}

void joinTail(std::vector<TimeStack>& stacks, std::size_t most) {
    if (most == 0 || stacks.size() <= most) {
        return;
    }
    TimeStack& others = stacks[most - 1];
    for (std::size_t index = most; index < stacks.size(); ++index) {
        others.parts.insert(others.parts.end(), stacks[index].parts.begin(), stacks[index].parts.end());
    }
    others.label = fmt::format("{} others", stacks.size() - most + 1);
    finishStack(others);
    stacks.resize(most);
}

} // namespace

std::string tracedDevices(const Session& trace) {
    const JsonValue* entry = findKey(trace.machine, "devices");
    const JsonList* devices = entry != nullptr ? entry->as<JsonList>() : nullptr;
    std::vector<std::string> names;
    for (const JsonValue& device : devices != nullptr ? *devices : JsonList()) {
        if (const auto* fields = device.as<JsonObject>()) {
            const JsonValue* model = findKey(*fields, "model");
            names.push_back(formatParamValue(paramOf(*fields, "name")) +
                            (model != nullptr ? " (" + formatParamValue(*model) + ")" : ""));
        }
    }
    return names.empty() ? "the host alone" : fmt::format("{}", fmt::join(names, ", "));
}

std::vector<std::pair<std::string, std::string>> traceFacts(const Session& trace) {
    std::vector<std::pair<std::string, std::string>> facts{{"Recorded on", tracedDevices(trace)}};
    for (const Point& point : trace.points) {
        if (!point.timeNs || !point.overheadNs || !point.overheadShare) {
            continue;
        }
        const std::string_view work = point.device == "cpu" ? "host op" : "kernel";
        facts.emplace_back("Length", fmt::format("{}, of which a {} runs for {}", formatDuration(point.timeNs->value),
                                                 work, formatDuration(point.timeNs->value - point.overheadNs->value)));
        facts.emplace_back("Overhead",
                           fmt::format("{} ({:.2f}%) in which none does", formatDuration(point.overheadNs->value),
                                       100 * point.overheadShare->value));
        const CallCounts& counts = point.counts;
        if (point.device != "cpu") {
            facts.emplace_back("Counts",
                               fmt::format("{}, {}, {}{}, {}", counted(counts.kernels, "kernel", "kernels"),
                                           counted(counts.launches, "launch", "launches"),
                                           counted(counts.transfers, "copy", "copies"),
                                           counts.transferBytes > 0 ? " of " + formatBytes(counts.transferBytes) : "",
                                           counted(counts.syncs, "sync", "syncs")));
        }
    }
    facts.emplace_back("Machine", listed(trace.machine));
    facts.emplace_back("Settings", listed(trace.settings));
    std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
    return facts;
}

std::vector<OpRecord> workByName(const std::vector<OpRecord>& ops) {
    std::vector<OpRecord> joined;
    std::map<std::string_view, std::size_t> places;
    // The rows of a kind are stored longest first.
    for (const OpRecord& op : ops) {
        if (!isWork(op)) {
            continue;
        }
        if (const auto [place, isNew] = places.try_emplace(op.op, joined.size()); isNew) {
            joined.push_back(op);
        } else {
            joined[place->second].calls += op.calls;
            *joined[place->second].totalNs += *op.totalNs;
        }
    }
    std::ranges::stable_sort(joined, std::greater(), &OpRecord::totalNs);
    return joined;
}

TraceBreakdown traceBreakdown(const Point& point, const std::vector<OpRecord>& ops, std::size_t mostHostOps) {
    constexpr std::size_t kLongestLabel = 40;
    TraceBreakdown breakdown{.byKind = stacksBy(point.id, ops, [](const OpRecord& op) { return op.kind; }),
                             .byHostOp = stacksBy(point.id, ops, [](const OpRecord& op) {
                                 return !isWork(op) ? "" : op.node.empty() ? "(no host op)" : op.node;
                             })};
    joinTail(breakdown.byHostOp, mostHostOps);
    for (TimeStack& stack : breakdown.byHostOp) {
        stack.label = cutName(stack.label, kLongestLabel);
    }
    if (!point.timeNs || !point.overheadNs || point.timeNs->value <= 0) {
        return breakdown;
    }
    // Work on several streams overlaps, so the whole has the time in which any of it ran.
    const auto work = std::ranges::find_if(ops, isWork);
    TimeStack whole{.id = point.id, .label = "whole trace", .callNs = point.timeNs->value};
    for (TimeStack& stack : breakdown.byKind) {
        const bool isOfWork = work != ops.end() && stack.label == work->kind;
        const double ns = isOfWork ? point.timeNs->value - point.overheadNs->value : *stack.callNs;
        whole.parts.push_back({stack.label, "", "", ns});
        if (*stack.callNs > ns) {
            stack.note = fmt::format("They overlap, and together take {} of the trace.", formatDuration(ns));
        }
        stack.label = stack.label == kApiCallKind ? "API call" : stack.label;
        std::ranges::replace(stack.label, '_', ' ');
    }
    breakdown.byKind.insert(breakdown.byKind.begin(), std::move(whole));
    return breakdown;
}

CsvTable traceBreakdownTable(const std::vector<TimeStack>& byKind, const std::vector<TimeStack>& byHostOp) {
    CsvTable table{"panel", "bar", "kind", "node", "op", "ns"};
    for (const auto* stacks : {&byKind, &byHostOp}) {
        const std::string panel = stacks == &byKind ? "kinds" : "host_ops";
        for (const TimeStack& stack : *stacks) {
            for (const TimePart& part : stack.parts) {
                table.addRow({panel, stack.label, part.kind, part.node, part.op, part.ns});
            }
        }
    }
    return table;
}

} // namespace opscope

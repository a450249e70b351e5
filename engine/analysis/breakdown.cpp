#include "engine/analysis/breakdown.h"

#include "engine/analysis/node_costs.h"
#include "engine/analysis/point_text.h"
#include "engine/analysis/scaling.h"
#include "engine/analysis/session_points.h"
#include "engine/analysis/sweep_values.h"
#include "engine/measure/point_names.h"
#include "engine/measure/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace opscope {
namespace {

/// Kernels that pass the time left to them by more than this share of the call say nothing about how it divides.
constexpr double kMostKernelOverrun = 0.5;
/// Less than this share of the call is not worth a remark.
constexpr double kSlight = 0.02;

/// A kind that is not listed follows those that are.
std::size_t orderOf(std::string_view kind) {
    constexpr std::array<std::string_view, 11> kOrder{"kernel",    "dispatch", "allocation", "graph_building",
                                                      "launch",    "transfer", "sync",       "queue_wait",
                                                      "host_call", "io",       "sleep"};
    return kind == kUnattributed ? kOrder.size() + 1
                                 : static_cast<std::size_t>(std::ranges::find(kOrder, kind) - kOrder.begin());
}

bool isKernel(const TimePart& part) {
    return part.kind == "kernel";
}

/// Kernels on several threads overlap, and a probe can cost more than a tiny one. The time in which any of them ran is
/// still known, as what overhead leaves.
void mergeKernelsIfNeeded(TimeStack& stack, double callNs, double overheadNs) {
    const double leftNs = std::max(callNs - overheadNs, 0.0);
    double ownNs = 0;
    for (const TimePart& part : stack.parts) {
        ownNs += isKernel(part) ? part.ns : 0;
    }
    if (ownNs - leftNs <= kMostKernelOverrun * callNs) {
        return;
    }
    std::erase_if(stack.parts, isKernel);
    stack.parts.insert(stack.parts.begin(), {"kernel", "", "", leftNs});
    stack.note = fmt::format("The kernels are one part: their own times add up to {}, because they overlap or are too "
                             "short to time one by one.",
                             formatDuration(ownNs));
}

std::string valuesText(const Session& session, const Point& point, std::string_view except) {
    std::string text;
    for (const SweepAxis& axis : session.workload.sweep) {
        if (axis.param != except) {
            text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", axis.param,
                                paramText(paramOf(point.params, axis.param)));
        }
    }
    return text;
}

} // namespace

double TimeStack::partsNs() const {
    double total = 0;
    for (const TimePart& part : parts) {
        total += part.ns;
    }
    return total;
}

TimeStack stackOf(const Point& point, const std::vector<OpRecord>& ops) {
    TimeStack stack{.id = point.id, .status = point.status, .isProvisional = point.isProvisional};
    if (point.status != PointStatus::Ok || !point.timeNs || point.timeNs->value <= 0) {
        stack.note = point.reason;
        return stack;
    }
    const double callNs = point.timeNs->value;
    stack.callNs = callNs;
    if (runsInPython(point)) {
        stack.parts.push_back({std::string(kInPython), "", "", callNs});
        stack.note = "Opscope cannot see into Python, so the call is one part.";
        return stack;
    }
    for (const OpRecord& op : ops) {
        if (const double ns = chargedNs(op).value_or(0); ns > 0) {
            stack.parts.push_back({op.kind, op.node, op.op, ns});
        }
    }
    std::ranges::stable_sort(stack.parts, {}, [](const TimePart& part) { return orderOf(part.kind); });
    if (point.overheadNs) {
        mergeKernelsIfNeeded(stack, callNs, point.overheadNs->value);
    }
    const double restNs = callNs - stack.partsNs();
    constexpr double kRounding = 1e-9;
    if (restNs > kRounding * callNs) {
        stack.parts.push_back({std::string(kUnattributed), "", "", restNs});
    }
    if (ops.empty()) {
        stack.note = "This point has no traced call.";
    } else if (-restNs > kSlight * callNs && stack.note.empty()) {
        stack.note = fmt::format("The parts come from traced calls, and add up to {:.0f}% of the untraced time.",
                                 100 * stack.partsNs() / callNs);
    } else if (!point.overheadNs && !point.overheadReason.empty()) {
        stack.note = "Dispatch is unknown, since there is no overhead figure: " + point.overheadReason + ".";
    }
    return stack;
}

std::vector<OverheadPart> totalsByKind(const TimeStack& stack) {
    std::vector<OverheadPart> totals;
    for (const TimePart& part : stack.parts) {
        const auto known = std::ranges::find(totals, part.kind, &OverheadPart::kind);
        OverheadPart& total = known == totals.end() ? totals.emplace_back(OverheadPart{part.kind}) : *known;
        total.totalNs = total.totalNs.value_or(0) + part.ns;
    }
    return totals;
}

Breakdown breakdownOf(const Session& session, const Point& point, const OpsReader& readOps, std::string_view param) {
    const SweepAxis* along = chooseAxis(session.workload.sweep, param);
    Breakdown breakdown{.param = along == nullptr ? "" : along->param, .sizeCaption = valuesText(session, point, {})};
    const std::string others = valuesText(session, point, breakdown.param);
    breakdown.seriesCaption = wayOfRunning(session, point) + (others.empty() ? "" : ", " + others);
    const auto add = [&](std::vector<TimeStack>& stacks, const Point& each, std::string label) {
        stacks.push_back(stackOf(each, readOps(each.id)));
        stacks.back().label = std::move(label);
        if (const Point* fastest = runsInPython(each) ? fastestRival(each, session) : nullptr;
            fastest != nullptr && fastest->id != each.id) {
            stacks.back().note += fmt::format(" Its excess over {} is {}.", wayOfRunning(session, *fastest),
                                              formatDuration(each.excessNs.value_or(0)));
        }
    };
    for (const JsonValue& value : along == nullptr ? JsonList() : risingValues(*along)) {
        if (const Point* found = counterpartOn(session, point, {.fixed = {{along->param, value}}})) {
            add(breakdown.bySize, *found, paramText(value));
        }
    }
    for (const Point& each : session.points) {
        if (each.params == point.params) {
            add(breakdown.byStrategy, each, wayOfRunning(session, each));
        }
    }
    return breakdown;
}

std::vector<std::string> kindsIn(const Breakdown& breakdown) {
    std::vector<std::string> kinds;
    for (const auto* stacks : {&breakdown.bySize, &breakdown.byStrategy}) {
        for (const TimeStack& stack : *stacks) {
            for (const TimePart& part : stack.parts) {
                if (std::ranges::count(kinds, part.kind) == 0) {
                    kinds.push_back(part.kind);
                }
            }
        }
    }
    std::ranges::stable_sort(kinds, {}, orderOf);
    return kinds;
}

} // namespace opscope

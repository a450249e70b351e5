#include "engine/analysis/cost_fit.h"
#include "engine/analysis/node_costs.h"
#include "engine/edit/paths.h"
#include "engine/findings/rules.h"
#include "engine/measure/units.h"
#include "engine/traces/traced_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace opscope::findings {
namespace {

constexpr double kClearGain = 1.25;
constexpr std::int64_t kFitsInCacheBytes = std::int64_t{4} << 20U;

bool isOnlyOtherStrategy(const Point& other, const Point& point) {
    return other.device == point.device && other.threads == point.threads && other.data == point.data;
}

/// The top-level node that runs the most kernels.
std::string busiestNode(const Inquiry& inquiry) {
    std::map<std::string, std::int64_t> kernels;
    for (const OpRecord& op : inquiry.ops) {
        kernels[op.node.substr(0, op.node.find('/'))] += op.kind == "kernel" ? op.calls : 0;
    }
    const auto most = std::ranges::max_element(kernels, {}, [](const auto& entry) { return entry.second; });
    return most == kernels.end() ? "" : most->first;
}

/// One that this session has shown to be faster; or else, if it has not measured it, the one that dispatches least.
std::optional<Remedy> betterStrategy(const Inquiry& inquiry) {
    const Point& point = inquiry.point;
    const Point* fastest = inquiry.fastestOther([&](const Point& other) { return isOnlyOtherStrategy(other, point); });
    if (fastest != nullptr && fastest->timeNs->value * kClearGain < inquiry.callNs()) {
        return runAs(fastest->strategy);
    }
    const bool hasMaps = !inquiry.nodesOf(OpCode::Map).empty() || !inquiry.nodesOf(OpCode::MapSpec).empty();
    const std::string_view next = hasMaps && inquiry.runsUnder({"eager", "retrace", "graph"}) ? "vectorized" : "fused";
    const bool isTried = std::ranges::any_of(inquiry.session.points, [&](const Point& other) {
        return other.strategy == next && other.params == point.params && isOnlyOtherStrategy(other, point);
    });
    return isTried ? std::nullopt : std::optional(runAs(next));
}

const Node* largestUnchunkedMap(const Inquiry& inquiry) {
    const Node* largest = nullptr;
    for (const Node* map : inquiry.nodesOf(OpCode::Map)) {
        const bool isOutermost = inquiry.pathOf(*map).find('/') == std::string::npos;
        if (isOutermost && map->loop.chunk == 0 && inquiry.slicesOf(*map) > 1 &&
            (largest == nullptr || inquiry.slicesOf(*map) > inquiry.slicesOf(*largest))) {
            largest = map;
        }
    }
    return largest;
}

/// Its tensors take a quarter of the room that the inputs and outputs leave.
std::int64_t chunkUnderCap(const Inquiry& inquiry, const Node& map) {
    const JsonValue* setting = findKey(inquiry.session.settings, "memory_cap_bytes");
    const std::int64_t cap =
        setting != nullptr && setting->as<std::int64_t>() != nullptr ? *setting->as<std::int64_t>() : 0;
    const std::int64_t room = std::min((cap - inquiry.bytesOfInputsAndOutputs()) / 4, kFitsInCacheBytes);
    return std::clamp<std::int64_t>(room / std::max<std::int64_t>(inquiry.bytesForOneSlice(map), 1), 1,
                                    inquiry.slicesOf(map) / 2);
}

} // namespace

void findDispatch(Inquiry& inquiry) {
    if (inquiry.isTrace()) {
        // Without a device, the host's ops are the work itself.
        const bool hasKernels = inquiry.point.counts.kernels > 0;
        const auto isHosts = [&](const OpRecord& op) {
            return op.kind == "dispatch" || op.kind == "api_call" || op.kind == "allocation" ||
                   (hasKernels && (op.kind == "host_op" || op.kind == "annotation"));
        };
        const auto longest = std::ranges::max_element(
            inquiry.ops, {}, [&](const OpRecord& op) { return isHosts(op) ? chargedNs(op).value_or(0) : -1; });
        if (const Tally host = inquiry.claim(isHosts); host.ns > 0) {
            inquiry.report(
                {Cause::Dispatch, host.node, inquiry.shareOf(host.ns),
                 fmt::format("For {} no kernel runs, while the host is in its ops, in the driver or between "
                             "them. The largest part is {}, with {}.",
                             formatDuration(host.ns), shortOpName(longest->op), formatDuration(*chargedNs(*longest)))});
        }
        return;
    }
    const Tally dispatch =
        inquiry.claim([](const OpRecord& op) { return op.kind == "dispatch" || op.kind == "allocation"; });
    const std::int64_t kernels = std::max<std::int64_t>(inquiry.kernelsIn({}), 1);
    const double workNs =
        std::max(inquiry.callNs() - (inquiry.point.overheadNs ? inquiry.point.overheadNs->value : 0), 0.0);
    const auto each = [&](double ns) { return formatDuration(ns / static_cast<double>(kernels)); };
    inquiry.report({Cause::Dispatch, busiestNode(inquiry), inquiry.shareOf(dispatch.ns),
                    fmt::format("A call runs {}. Getting one ready takes {}, and its work {}.",
                                counted(kernels, "kernel"), each(dispatch.ns), each(workNs)),
                    betterStrategy(inquiry)});
}

void findGraphBuilding(Inquiry& inquiry) {
    const Tally building = inquiry.claim([](const OpRecord& op) { return op.kind == "graph_building"; });
    inquiry.report({Cause::GraphBuilding, busiestNode(inquiry), inquiry.shareOf(building.ns),
                    fmt::format("Every call builds and plans its graph anew, which takes {}, to run its {} once.",
                                formatDuration(building.ns), counted(inquiry.kernelsIn({}), "kernel")),
                    runAs("graph")});
}

void findVectorizeFallbacks(Inquiry& inquiry) {
    constexpr std::string_view kMark = "not vectorized";
    std::vector<std::string> seen;
    for (const OpRecord& op : inquiry.ops) {
        const std::size_t start = op.reason.find(kMark);
        if (start == std::string::npos || op.kind == "host_call" ||
            std::ranges::any_of(seen, [&](const std::string& outer) { return isWithin(op.node, outer); })) {
            continue;
        }
        seen.push_back(op.node);
        const double ns =
            inquiry.claimDispatchIn(op.node) + inquiry
                                                   .claim([&](const OpRecord& other) {
                                                       return isWithin(other.node, op.node) &&
                                                              (other.kind == "launch" || other.kind == "allocation");
                                                   })
                                                   .ns;
        inquiry.report({Cause::VectorizeFallback, op.node, inquiry.shareOf(ns),
                        fmt::format("{} is {}. Its {} take {} to dispatch.", op.node,
                                    op.reason.substr(start, op.reason.find(';', start) - start),
                                    counted(inquiry.kernelsIn(op.node), "kernel"), formatDuration(ns))});
    }
}

void findMemory(Inquiry& inquiry) {
    constexpr std::int64_t kInflation = 8;
    const Point& point = inquiry.point;
    const Node* map = largestUnchunkedMap(inquiry);
    if (map == nullptr || !inquiry.runsUnder({"vectorized", "fused"})) {
        return;
    }
    const std::string& node = inquiry.pathOf(*map);
    const std::int64_t slices = inquiry.slicesOf(*map);
    const Point* loop = inquiry.fastestOther(
        [&](const Point& other) { return other.strategy == "graph" && isOnlyOtherStrategy(other, point); });
    if (passedMemoryCap(point) && loop != nullptr) {
        inquiry.remark({Cause::Memory, node, 0,
                        fmt::format("With all {} of {} at once, {}. As a loop it fits.", counted(slices, "slice"), node,
                                    point.reason),
                        setOn(node, "chunk", chunkUnderCap(inquiry, *map))});
    }
    const std::int64_t peak = point.peakBytes.value_or(0);
    const std::int64_t needed = inquiry.bytesOfInputsAndOutputs();
    if (peak < kInflation * needed || peak < kInflation * kFitsInCacheBytes) {
        return;
    }
    std::string text = fmt::format("With all {} of {} at once, {} are live, for {} of inputs and outputs.",
                                   counted(slices, "slice"), node, formatBytes(peak), formatBytes(needed));
    double share = inquiry.shareOf(inquiry.claim([](const OpRecord& op) { return op.kind == "allocation"; }).ns);
    if (loop != nullptr && loop->timeNs->high < point.timeNs->low) {
        share = std::max(share, 1 - (loop->timeNs->value / inquiry.callNs()));
        text += fmt::format(" That makes it slower than the loop, at {}.", formatDuration(loop->timeNs->value));
    }
    inquiry.remark({Cause::Memory, node, share, text,
                    setOn(node, "chunk", std::max<std::int64_t>(slices / (peak / kFitsInCacheBytes), 1))});
}

void findCompiling(Inquiry& inquiry) {
    constexpr double kUsualCalls = 1000;
    const Point& point = inquiry.point;
    const double calls = inquiry.options.calls.value_or(kUsualCalls);
    const Point* plain = inquiry.fastestOther(
        [&](const Point& other) { return other.strategy != point.strategy && isOnlyOtherStrategy(other, point); });
    const Payback payback = paybackOf(inquiry.session, point, plain != nullptr ? *plain : point);
    if (!inquiry.runsUnder({"fused"}) || !payback.compiles || !payback.setupNs) {
        return;
    }
    const double totalNs = *payback.setupNs + (calls * inquiry.callNs());
    const double otherNs = plain != nullptr ? plain->setupNs.value_or(0) + (calls * plain->timeNs->value) : totalNs / 2;
    if (totalNs <= otherNs || (plain == nullptr && *payback.setupNs < otherNs)) {
        return;
    }
    std::string text = fmt::format("Compiling takes {}, as long as {}.", formatDuration(*payback.setupNs),
                                   counted(std::llround(*payback.setupNs / inquiry.callNs()), "call"));
    if (plain != nullptr) {
        text += payback.calls ? fmt::format(" Against {}, it is repaid only after {}.", plain->strategy,
                                            counted(std::llround(*payback.calls), "call"))
                              : fmt::format(" Its calls are not clearly faster than those of {}.", plain->strategy);
    }
    inquiry.remark({Cause::Compile, busiestNode(inquiry), inquiry.options.calls ? *payback.setupNs / totalNs : 0, text,
                    runAs(plain != nullptr ? plain->strategy : "vectorized")});
}

void findNoise(Inquiry& inquiry) {
    constexpr double kWidestRatio = 1.5;
    const Point& point = inquiry.point;
    if (point.rounds < 3 || point.timeNs->high < kWidestRatio * point.timeNs->low) {
        return;
    }
    const std::vector<Disturbance>& disturbances = inquiry.session.disturbances;
    inquiry.remark({Cause::Noise, "", 0,
                    fmt::format("Its {} put the time anywhere from {} to {}, so trust these shares only roughly. {}",
                                counted(point.rounds, "round"), formatDuration(point.timeNs->low),
                                formatDuration(point.timeNs->high),
                                disturbances.empty() ? "More rounds would narrow that." : disturbances.front().text)});
}

} // namespace opscope::findings

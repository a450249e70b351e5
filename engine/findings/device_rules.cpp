#include "engine/devices/host_device.h"
#include "engine/edit/paths.h"
#include "engine/findings/rules.h"
#include "engine/measure/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace opscope::findings {
namespace {

/// Fewer waits or launches than this in a call are no pattern.
constexpr std::int64_t kFewestRepeats = 4;

RowTest ofKind(std::string_view kind) {
    return [kind](const OpRecord& op) { return op.kind == kind; };
}

/// The copies to and from a node on the host, and the waits for them.
RowTest crossingsOf(const std::string& node) {
    return [node](const OpRecord& op) {
        return (op.kind == "transfer" || op.kind == "sync") &&
               (isWithin(op.node, node) || (!op.source.empty() && isWithin(op.source, node)));
    };
}

std::set<std::string> nodesWith(const Inquiry& inquiry, const RowTest& test) {
    std::set<std::string> nodes;
    for (const OpRecord& op : inquiry.ops) {
        if (!op.node.empty() && test(op)) {
            nodes.insert(op.node);
        }
    }
    return nodes;
}

std::string each(const Tally& tally) {
    return formatDuration(tally.ns / static_cast<double>(std::max<std::int64_t>(tally.calls, 1)));
}

std::string launchesAfterWaits(const Tally& launches) {
    return launches.calls == 0
               ? ""
               : fmt::format(" Only then can the host launch the next step, so the device also waits {} for {}.",
                             formatDuration(launches.ns), counted(launches.calls, "launch", "launches"));
}

Remedy runOnHost() {
    return {.text = "Run it on the processor", .device = std::string(kHostDeviceName)};
}

std::optional<Remedy> remedyForReadBacks(const Inquiry& inquiry, const Node* loop) {
    constexpr std::int64_t kSteps = 8;
    if (!inquiry.runsUnder({"fused"})) {
        return runAs("fused");
    }
    return loop != nullptr && loop->loop.unroll == 1 ? std::optional(setOn(inquiry.pathOf(*loop), "unroll", kSteps))
                                                     : std::nullopt;
}

} // namespace

void findHostCalls(Inquiry& inquiry) {
    for (const std::string& node : nodesWith(inquiry, ofKind("host_call"))) {
        const Tally calls =
            inquiry.claim([&](const OpRecord& op) { return op.kind == "host_call" && op.node == node; });
        const Tally syncs =
            inquiry.tally([&](const OpRecord& op) { return op.kind == "sync" && crossingsOf(node)(op); });
        const Tally crossings = inquiry.claim(crossingsOf(node));
        if (calls.calls == 0) {
            continue;
        }
        // Its body's work is only a loss where a device stands idle for it.
        const bool stallsDevice = crossings.calls > 0;
        const Tally body = inquiry.claim(
            [&](const OpRecord& op) { return isWithin(op.node, node) && (stallsDevice || op.kind == "allocation"); });
        // Each wait empties the queue, so the launches of the same step hide behind no kernel.
        const std::string step = graphPathOf(node);
        const Tally launches = inquiry.claim([&](const OpRecord& op) {
            return syncs.calls > 1 && !step.empty() && op.kind == "launch" && isWithin(op.node, step) && op.calls > 1;
        });
        const double ns = calls.ns + crossings.ns + body.ns + launches.ns + inquiry.claimDispatchIn(node);
        std::string text =
            fmt::format("{} is entered {}, and its ops are dispatched one by one, since no strategy may look "
                        "into a host_call. That takes {}.",
                        node, counted(calls.calls, "time"), formatDuration(ns));
        if (stallsDevice) {
            text = fmt::format(
                "{} runs on the host {}, and the device waits for it: {} and {} copied take {}, and its own "
                "work {}.{}",
                node, counted(calls.calls, "time"), counted(syncs.calls, "wait"), formatBytes(crossings.bytes),
                formatDuration(crossings.ns), formatDuration(calls.ns + body.ns), launchesAfterWaits(launches));
        }
        inquiry.report({Cause::HostCall, node, inquiry.shareOf(ns), text,
                        Remedy{fmt::format("Make {} a plain call, as if its body were written in tensor ops", node),
                               {{node, "lock", {}}, {node, "op", "call"}}}});
    }
}

void findReadBacks(Inquiry& inquiry) {
    const auto isRepeated = [](const OpRecord& op) { return op.kind == "sync" && op.calls >= kFewestRepeats; };
    if (inquiry.isTrace()) {
        const Tally waits = inquiry.claim(ofKind("sync"));
        if (waits.calls >= kFewestRepeats) {
            inquiry.report({Cause::Sync, waits.node, inquiry.shareOf(waits.ns),
                            fmt::format("The host waits for the device {}, which leaves it idle for {}.",
                                        counted(waits.calls, "time"), formatDuration(waits.ns))});
        }
        return;
    }
    for (const std::string& node : nodesWith(inquiry, isRepeated)) {
        const Tally waits = inquiry.tally([&](const OpRecord& op) { return op.node == node && op.kind == "sync"; });
        const bool isOnHost = std::ranges::any_of(inquiry.ops, [&](const OpRecord& op) {
            return op.node == node &&
                   (op.op == "spin" || op.op == "sleep" || op.reason.find("has no") != std::string::npos);
        });
        if (waits.calls == 0 || isOnHost) {
            continue;
        }
        const Node* loop = inquiry.nodeAt(node, OpCode::While);
        const Tally readBacks = inquiry.claim(
            [&](const OpRecord& op) { return op.node == node && (op.kind == "sync" || op.op == "download"); });
        std::string text =
            fmt::format("The host reads a value back from the device {} to go on with {}, which takes {}.",
                        counted(waits.calls, "time"), node, formatDuration(readBacks.ns));
        // After a read-back the queue is empty, so these launches hide behind no kernel.
        const Tally launches = inquiry.claim(
            [&](const OpRecord& op) { return loop != nullptr && op.kind == "launch" && isWithin(op.node, node); });
        text += launchesAfterWaits(launches);
        inquiry.report(
            {Cause::Sync, node, inquiry.shareOf(readBacks.ns + launches.ns), text, remedyForReadBacks(inquiry, loop)});
    }
}

void findFallbacksToHost(Inquiry& inquiry) {
    const auto fellBack = [](const OpRecord& op) {
        return op.requestedDevice != kHostDeviceName && op.device == kHostDeviceName && op.calls > 0 &&
               (op.reason.find(" has no ") != std::string::npos || op.reason.starts_with("there is no"));
    };
    for (const std::string& node : nodesWith(inquiry, fellBack)) {
        const auto isOwn = [&](const OpRecord& op) { return op.node == node && fellBack(op); };
        const OpRecord& first = *std::ranges::find_if(inquiry.ops, isOwn);
        const Tally work = inquiry.claim(isOwn);
        const Tally crossings = inquiry.claim(
            [&](const OpRecord& op) { return crossingsOf(node)(op) && (op.node == node || op.source == node); });
        std::string text = fmt::format("{} asks for {}, but runs on the host for {}: {}.", node, first.requestedDevice,
                                       formatDuration(work.ns), first.reason.substr(0, first.reason.find(';')));
        if (crossings.calls > 0) {
            text += fmt::format(" Copying {} to and fro, and waiting for it, takes {}.", formatBytes(crossings.bytes),
                                formatDuration(crossings.ns));
        }
        const bool mayGain = crossings.calls > 0 && inquiry.point.device != kHostDeviceName;
        inquiry.report({Cause::Placement, node, inquiry.shareOf(work.ns + crossings.ns), text,
                        mayGain ? std::optional(runOnHost()) : std::nullopt});
    }
}

void findTransfers(Inquiry& inquiry) {
    const Tally copies = inquiry.claim(ofKind("transfer"));
    std::optional<Remedy> remedy;
    if (inquiry.point.data == "host") {
        remedy = {.text = "Keep the inputs and outputs on the device", .data = "resident"};
    }
    inquiry.report(
        {Cause::Transfer, copies.node, inquiry.shareOf(copies.ns),
         fmt::format("{} of {} in all take {} in which no kernel runs.", counted(copies.calls, "copy", "copies"),
                     formatBytes(copies.bytes), formatDuration(copies.ns)),
         remedy});
}

void findTooSmallForDevice(Inquiry& inquiry) {
    constexpr std::int64_t kMostLaunches = 16;
    const Point& point = inquiry.point;
    const auto isFixedCost = [](const OpRecord& op) { return op.kind == "launch" || op.kind == "sync"; };
    const double workNs = inquiry.tally(ofKind("kernel")).ns;
    if (inquiry.isTrace() || point.counts.launches == 0 || point.counts.launches > kMostLaunches ||
        inquiry.tally(isFixedCost).ns < workNs) {
        return;
    }
    const Tally fixed = inquiry.claim(isFixedCost);
    std::string text =
        fmt::format("The device works for only {}, but {} and the wait for the result take {}.", formatDuration(workNs),
                    counted(point.counts.launches, "launch", "launches"), formatDuration(fixed.ns));
    const Point* host = inquiry.fastestOther([](const Point& other) { return other.device == kHostDeviceName; });
    if (host != nullptr) {
        text += fmt::format(" On cpu, {} takes {}.", host->strategy, formatDuration(host->timeNs->value));
    }
    const bool mayGain = point.device != kHostDeviceName && (host == nullptr || host->timeNs->value < inquiry.callNs());
    Remedy remedy = runOnHost();
    remedy.strategy = inquiry.runsUnder({"replay"}) ? "graph" : "";
    inquiry.report({Cause::TooSmall, inquiry.tally(ofKind("kernel")).node, inquiry.shareOf(fixed.ns), text,
                    mayGain ? std::optional(remedy) : std::nullopt});
}

void findLaunches(Inquiry& inquiry) {
    const Tally launches = inquiry.claim(ofKind("launch"));
    const Tally kernels = inquiry.tally(
        [](const OpRecord& op) { return op.kind == "kernel" && op.totalNs && op.device != kHostDeviceName; });
    std::optional<Remedy> remedy;
    if (!inquiry.runsUnder({"fused"})) {
        remedy = runAs("fused");
    } else if (inquiry.point.device.starts_with("cuda")) {
        remedy = runAs("replay");
    }
    inquiry.report({Cause::Launch, launches.node, inquiry.shareOf(launches.ns),
                    fmt::format("The device waits {} for {}, {} each, while a kernel runs for {} on average.",
                                formatDuration(launches.ns), counted(launches.calls, "launch", "launches"),
                                each(launches), each(kernels)),
                    remedy});
}

} // namespace opscope::findings

#include "engine/edit/paths.h"
#include "engine/findings/rules.h"
#include "engine/measure/units.h"
#include "engine/streams/stage_detail.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::findings {
namespace {

/// About what it takes to wake a thread.
constexpr double kShortestTaskNs = 5e3;

const Node* parallelStageAt(const Inquiry& inquiry, const std::string& path) {
    const Node* map = inquiry.nodeAt(path, OpCode::DataMap);
    return map != nullptr ? map : inquiry.nodeAt(path, OpCode::DataInterleave);
}

/// Summed over threads.
double timeIn(const Inquiry& inquiry, const RowTest& test) {
    double ns = 0;
    for (const OpRecord& op : inquiry.ops) {
        ns += test(op) ? op.totalNs.value_or(0) : 0;
    }
    return ns;
}

bool mostlySleeps(const Inquiry& inquiry, const std::string& node) {
    const auto timeOf = [&](std::string_view kind) {
        return timeIn(inquiry, [&](const OpRecord& op) { return op.kind == kind && isWithin(op.node, node); });
    };
    return timeOf("sleep") > timeOf("kernel");
}

double workIn(const Inquiry& inquiry, const std::string& node) {
    return timeIn(inquiry, [&](const OpRecord& op) {
        return isWithin(op.node, node) &&
               (op.kind == "kernel" || op.kind == "sleep" || (op.kind == "io" && op.op != "serialize"));
    });
}

/// A stage has the name of the first of the maps that it runs.
std::vector<std::string> mapsMergedInto(const Inquiry& inquiry, const std::string& stage) {
    std::vector<std::string> members{stage};
    for (const Node* map : inquiry.nodesOf(OpCode::DataMap)) {
        const std::string& path = inquiry.pathOf(*map);
        if (std::ranges::any_of(inquiry.ops, [&](const OpRecord& op) {
                return std::ranges::count(members, op.node) > 0 &&
                       (op.reason + ";").find("merged with " + path + ";") != std::string::npos;
            })) {
            members.push_back(path);
        }
    }
    return members;
}

struct Team {
    std::string node;
    std::int64_t workers = 1;
};

/// The largest team of threads that runs the node.
Team teamRound(const Inquiry& inquiry, const std::string& node) {
    Team team;
    const auto offer = [&](const std::string& owner, std::int64_t workers) {
        if (isWithin(node, owner) && workers > team.workers) {
            team = {owner, workers};
        }
    };
    for (const StageRow& row : inquiry.pipeline.stages) {
        offer(row.stage.node, row.stage.workers);
    }
    for (const FunctionRow& row : inquiry.pipeline.functions) {
        offer(row.function.node, row.function.executor == "threads" ? row.function.workers : 1);
    }
    for (const Node* map : inquiry.runsUnder({"retrace"}) ? std::vector<const Node*>() : inquiry.nodesOf(OpCode::Map)) {
        offer(inquiry.pathOf(*map), map->loop.parallel);
    }
    // Work that does not wait gains nothing from more threads than cores.
    if (!mostlySleeps(inquiry, node)) {
        team.workers = std::min<std::int64_t>(team.workers, inquiry.point.threads);
    }
    return team;
}

bool isExplained(const Inquiry& inquiry, const std::string& stage) {
    return std::ranges::any_of(inquiry.findings(), [&](const Finding& finding) {
        return (finding.share >= 0.25 || finding.cause == Cause::Lock) && isWithin(finding.node, stage);
    });
}

RowTest storageRowsOf(const std::string& node) {
    return [node](const OpRecord& op) { return op.node == node && op.kind == "io" && op.op != "serialize"; };
}

} // namespace

void findLock(Inquiry& inquiry) {
    for (const Node* call : inquiry.nodesOf(OpCode::HostCall)) {
        const std::string& node = inquiry.pathOf(*call);
        const Team team = teamRound(inquiry, node);
        if (!call->loop.lock || team.workers < 2) {
            continue;
        }
        const double heldNs =
            timeIn(inquiry, [&](const OpRecord& op) { return op.node != node && isWithin(op.node, node); });
        const double held = std::min(heldNs / inquiry.callNs(), 1.0);
        // Where threads only queue for the lock, their waits are most of the overhead.
        const double queued = inquiry.shareOf(
            inquiry.claim([&](const OpRecord& op) { return op.node == node && op.kind == "host_call"; }).ns);
        const double share = std::max(held * (1 - (1 / static_cast<double>(team.workers))), queued);
        inquiry.report(
            {Cause::Lock, node, share,
             fmt::format(
                 "{} could run {} threads at once, but {} holds a lock for {:.0f}% of the call, so they take turns.",
                 team.node, team.workers, node, 100 * held),
             Remedy{fmt::format("Take the lock off {}, as code that releases Python's would", node),
                    {{node, "lock", false}}}});
    }
}

/// Workers that wait for room while their consumer waits for an element can only be held up by the order.
void findOrdering(Inquiry& inquiry) {
    constexpr double kLeastBlocked = 0.2;
    for (const StageRow& row : inquiry.pipeline.stages) {
        const Node* stage = parallelStageAt(inquiry, row.stage.node);
        const auto consumer =
            std::ranges::find(inquiry.pipeline.stages, static_cast<std::size_t>(row.stage.consumer), &StageRow::index);
        if (stage == nullptr || !stage->detailAs<StageDetail>().isOrdered || row.stage.workers < 2 ||
            consumer == inquiry.pipeline.stages.end() || isExplained(inquiry, row.stage.node)) {
            continue;
        }
        const double together = row.blockedShare + consumer->starvedShare - 1;
        const double elementNs = row.stage.ownNs / static_cast<double>(std::max<std::int64_t>(row.stage.elements, 1));
        if (together >= kLeastBlocked && elementNs >= kShortestTaskNs) {
            inquiry.report(
                {Cause::Ordering, row.stage.node, together,
                 fmt::format("The workers of {} stand idle for {:.0f}% of the call with finished elements, while "
                             "{} waits {:.0f}% of it for the next one in order, which is slow.",
                             row.stage.node, 100 * row.blockedShare, consumer->stage.node,
                             100 * consumer->starvedShare),
                 setOn(row.stage.node, "ordered", false)});
        }
    }
}

void findBottleneck(Inquiry& inquiry) {
    const auto slowest = std::ranges::find_if(inquiry.pipeline.stages, &StageRow::isBottleneck);
    if (slowest == inquiry.pipeline.stages.end()) {
        return;
    }
    const StageProfile& stage = slowest->stage;
    const std::vector<std::string> members = mapsMergedInto(inquiry, stage.node);
    const auto workOf = [&](const std::string& member) { return workIn(inquiry, member); };
    const std::string node = std::ranges::max(members, {}, workOf);
    const bool sleeps = mostlySleeps(inquiry, node);
    const bool usesAllCores = !sleeps && stage.workers > 1 && stage.workers >= inquiry.point.threads;
    // A stage that is slow only by its dispatch is no more than the largest part of that.
    if (workOf(node) < stage.ownNs / 2 || usesAllCores || isExplained(inquiry, node)) {
        return;
    }
    const double share = slowest->ownShare * (members.size() == 1 ? 1 : std::min(workOf(node) / stage.ownNs, 1.0));
    const std::string text =
        members.size() == 1
            ? inquiry.pipeline.verdict
            : fmt::format("{} is the bottleneck: it works for {} of the {} that its stage of {} merged maps takes.",
                          node, formatDuration(workOf(node)), formatDuration(stage.ownNs), members.size());
    const std::int64_t wanted = sleeps ? 4 * stage.workers : inquiry.point.threads;
    const bool mayGain =
        parallelStageAt(inquiry, node) != nullptr && wanted > stage.workers && stage.workers < stage.elements;
    inquiry.report({Cause::Bottleneck, node, share, text,
                    mayGain ? std::optional(setOn(node, "parallel", wanted)) : std::nullopt});
}

void findTooSmallForThreads(Inquiry& inquiry) {
    for (const StageRow& row : inquiry.pipeline.stages) {
        const StageProfile& stage = row.stage;
        const double elementNs = stage.ownNs / static_cast<double>(std::max<std::int64_t>(stage.elements, 1));
        if (stage.workers > 1 && elementNs < kShortestTaskNs && parallelStageAt(inquiry, stage.node) != nullptr) {
            const Tally waits =
                inquiry.claim([&](const OpRecord& op) { return op.node == stage.node && op.kind == "queue_wait"; });
            const double ns = waits.ns + inquiry.claimDispatchIn(stage.node);
            inquiry.report(
                {Cause::TooSmall, stage.node, inquiry.shareOf(ns),
                 fmt::format("An element of {} takes only {}, and handing {} between threads takes {}.", stage.node,
                             formatDuration(elementNs), counted(stage.elements, "element"), formatDuration(ns)),
                 setOn(stage.node, "parallel", std::int64_t{1})});
        }
    }
    const Point& point = inquiry.point;
    const Point* fewer = inquiry.fastestOther([&](const Point& other) {
        return other.threads < point.threads && other.strategy == point.strategy && other.device == point.device &&
               other.data == point.data;
    });
    constexpr double kClearGain = 1.25;
    if (fewer != nullptr && fewer->timeNs->high * kClearGain < point.timeNs->low) {
        inquiry.report({Cause::TooSmall, inquiry.tally([](const OpRecord& op) { return op.kind == "kernel"; }).node,
                        1 - (fewer->timeNs->value / inquiry.callNs()),
                        fmt::format("On {} it takes {}, and on {} only {}: sharing the work costs more than it saves.",
                                    counted(point.threads, "thread"), formatDuration(inquiry.callNs()), fewer->threads,
                                    formatDuration(fewer->timeNs->value)),
                        Remedy{.text = "Run it on " + counted(fewer->threads, "thread"), .threads = fewer->threads}});
    }
}

void findExecutors(Inquiry& inquiry) {
    constexpr std::int64_t kTasksPerWorker = 2;
    for (const FunctionRow& row : inquiry.pipeline.functions) {
        const FunctionProfile& function = row.function;
        if (function.executor.empty() || function.executor == "serial" || function.tasks == 0) {
            continue;
        }
        const Tally waits = inquiry.claim([&](const OpRecord& op) {
            return op.node == function.node && (op.kind == "queue_wait" || op.kind == "io");
        });
        const double workNs = workIn(inquiry, function.node) - timeIn(inquiry, storageRowsOf(function.node));
        // The wait for the workers includes the time in which they work.
        const double idleNs = std::max(function.wallNs - (workNs / function.workers), 0.0);
        const double idleShare = idleNs / std::max(function.wallNs, 1.0);
        const double ns = (waits.ns + inquiry.claimDispatchIn(function.node)) * idleShare;
        if (idleShare < 0.5) {
            continue;
        }
        const auto tasks = static_cast<double>(function.tasks);
        const std::int64_t fewest = kTasksPerWorker * function.workers;
        inquiry.report(
            {Cause::Executor, function.node, inquiry.shareOf(ns),
             fmt::format("{} hands {} to its {} in {}. Each costs {} to hand over, for {} of work.", function.node,
                         counted(function.calls, "iteration"), function.executor, counted(function.tasks, "task"),
                         formatDuration(ns / tasks), formatDuration(workNs / tasks)),
             function.tasks > 2 * fewest ? setOn(function.node, "chunk", (function.calls + fewest - 1) / fewest)
                                         : setOn(function.node, "executor", "serial")});
    }
}

void findStorage(Inquiry& inquiry) {
    for (const FunctionRow& row : inquiry.pipeline.functions) {
        const FunctionProfile& function = row.function;
        if (function.storage == "disk") {
            const Tally files = inquiry.claim(storageRowsOf(function.node));
            inquiry.report({Cause::Storage, function.node, inquiry.shareOf(files.ns),
                            fmt::format("{} writes each of its {} to a file and reads it back, which takes {}.",
                                        function.node, counted(function.calls, "result"), formatDuration(files.ns)),
                            setOn(function.node, "storage", "memory")});
        }
    }
}

} // namespace opscope::findings

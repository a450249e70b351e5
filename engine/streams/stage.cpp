#include "engine/streams/stage.h"

#include "engine/streams/stream_state.h"
#include "engine/streams/stream_traits.h"
#include "kernels/host/threads.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::int64_t kMostPlannedStages = 200'000;
constexpr std::int64_t kMostLanes = 8192;
constexpr int kMostWaitingThreads = 256;
constexpr int kMostTunedWaitingThreads = 32;

/// 0 if the stage runs on its consumer's thread.
int threadsOf(const StageContext& context) {
    const Node& node = context.node();
    const StageDetail& detail = context.detail();
    SiteTable& sites = context.planner.sites();
    if (!asksForThreads(node)) {
        return 0;
    }
    if (!context.sink.mayUseThreads) {
        sites.explain(node.site, "has no threads, as a body reads a stream whose passes have to keep their order");
        return 0;
    }
    if (couldRaceToCache(context.chain, context.sink.node)) {
        sites.explain(node.site, "has no threads, as reading ahead would decide which order of a shuffle is cached; "
                                 "put the cache before the shuffle");
        return 0;
    }
    const bool isTuned = detail.parallel == kTunedParallel;
    const int mostWaiting = isTuned ? kMostTunedWaitingThreads : kMostWaitingThreads;
    const int most = std::max(host::threadLimit(), waits(node) ? mostWaiting : 1);
    std::int64_t threads = isTuned ? most : std::min<std::int64_t>(detail.parallel, most);
    threads = node.op == OpCode::DataInterleave ? std::min(threads, detail.cycle) : threads;
    if (static_cast<std::int64_t>(context.planner.runtime().ownLanesInPlan()) + threads + detail.cycle > kMostLanes) {
        sites.explain(node.site, "has no threads in some of its copies, as the stages around it have thousands");
        return 0;
    }
    if (threads < detail.parallel) {
        sites.explain(node.site, fmt::format("parallel is held to {} thread(s)", threads));
    }
    return threads > 1 || node.op == OpCode::DataPrefetch ? static_cast<int>(threads) : 0;
}

std::unique_ptr<Stage> planLast(const StageContext& consumer, std::span<const Node* const> chain, bool isInBody) {
    const Node& node = *chain.back();
    if (++consumer.sink.plannedStages > kMostPlannedStages) {
        throw Unavailable(consumer.planner.sites()[node.site].node,
                          fmt::format("its stream would have over {} open stages; lower the cycle of an interleave",
                                      kMostPlannedStages));
    }
    const StageId id =
        consumer.planner.runtime().stages().findOrAdd({node.site, consumer.id, isInBody, consumer.mostThreads});
    const StageContext context{consumer.planner, consumer.sink, chain, id, consumer.mostThreads};
    const int threads = threadsOf(context);
    switch (node.op) {
    case OpCode::DataMap:
        return threads > 0 ? planParallelMap(context, threads) : planBodyStage(context);
    case OpCode::DataFilter:
    case OpCode::DataFlatMap:
    case OpCode::DataChoose:
        return planBodyStage(context);
    case OpCode::DataInterleave:
        return threads > 0 ? planParallelInterleave(context, threads) : planInterleave(context);
    case OpCode::DataTake:
    case OpCode::DataSkip:
    case OpCode::DataRepeat:
        return planCountingStage(context);
    case OpCode::DataBatch:
    case OpCode::DataUnbatch:
    case OpCode::DataWindow:
        return planGroupingStage(context);
    case OpCode::DataShuffle:
    case OpCode::DataCache:
        return planStatefulStage(context);
    case OpCode::DataPrefetch:
        return planPrefetch(context, threads > 0);
    default:
        return planSourceStage(context);
    }
}

} // namespace

std::uint64_t mixBits(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

Pass Pass::nested(std::int64_t number) const {
    return {key + mixBits(static_cast<std::uint64_t>(number) * (mixBits(depth + 1) | 1U)), depth + 1};
}

Stage::Stage(const StageContext& context) : m_site(context.planner.counted(context.node().site)), m_id(context.id) {}

void Stage::open(Lane& lane, Pass pass) {
    const StageTracer::Span span(lane.stageTracer(), m_id, StageTracer::Activity::Stage);
    try {
        start(lane, pass);
    } catch (...) {
        Sequence::rethrowAt(lane, m_site);
    }
}

bool Stage::produceTraced(Lane& lane) {
    const StageTracer::Span span(lane.stageTracer(), m_id, StageTracer::Activity::Stage);
    if (!produce(lane)) {
        return false;
    }
    StageTracer::Total& total = lane.stageTracer()->total(m_id);
    ++total.given;
    total.made += m_isThreaded ? 0 : 1;
    lane.count(m_site);
    return true;
}

std::unique_ptr<Stage> planInput(const StageContext& context) {
    return planLast(context, context.chain.first(context.chain.size() - 1), false);
}

PlannedStream::PlannedStream(SinkContext& sink, StageId row)
    : PlannedStream({sink.planner, sink, {}, row}, sink.node.bodies[0], false) {}

PlannedStream::PlannedStream(const StageContext& owner, const Block& body) : PlannedStream(owner, body, true) {}

PlannedStream::PlannedStream(const StageContext& owner, const Block& body, bool isInBody)
    : m_setUp(owner.planner.block(body)), m_last(planLast(owner, stagesOf(body), isInBody)) {
    for (const Node& node : body.nodes) {
        if (node.op == OpCode::StreamState) {
            m_states.push_back(&owner.planner.tensor(node.outputs[0]));
        }
    }
}

void PlannedStream::open(Lane& lane, Pass pass) {
    m_setUp.steps.run(lane);
    for (const Tensor* state : m_states) {
        state->as<StreamState>()->firstPassKey = pass.key;
    }
    m_last->open(lane, pass);
}

void PlannedStream::close(Lane& lane) const {
    m_last->close(lane);
    releaseAll(lane, m_setUp.leftovers);
}

void readInPlace(Planner& planner, const Block& body, const Parts& parts) {
    const std::span<const ValueId> args = std::span(body.args).last(parts.size());
    for (std::size_t index = 0; index < parts.size(); ++index) {
        planner.setTensor(args[index], *parts[index]);
    }
}

} // namespace opscope

#pragma once

#include "engine/execute/planner.h"
#include "engine/streams/stage_detail.h"
#include "engine/streams/stage_tracer.h"

namespace opscope {

using Parts = std::vector<Tensor*>;

/// Tells one pass over a stream from the others of a sink's run. It follows from the stream's structure alone, so a
/// shuffle's order does not depend on threads or on how far they have read ahead.
struct Pass {
    std::uint64_t key = 0;
    std::uint64_t depth = 0;

    /// For the nth pass that a stage makes over a stream. Number 0 leaves the key as it is.
    Pass nested(std::int64_t number) const;
};

/// SplitMix64's output function.
std::uint64_t mixBits(std::uint64_t bits);

/// What the stages of one sink share.
struct SinkContext {
    /// How many sinks had read a reshuffled stream before the present run of this one.
    struct Reading {
        const Tensor* state = nullptr;
        std::int64_t number = 0;
    };

    Planner& planner;
    const Node& node;
    bool mayUseThreads = true;
    std::int64_t plannedStages = 0;
    std::map<ValueId, Reading>& readings;
};

/// A stage node, with all that planning it needs.
struct StageContext {
    Planner& planner;
    SinkContext& sink;
    /// The stages from the source up to this one.
    std::span<const Node* const> chain;
    StageId id = StageId::None;
    int mostThreads = std::numeric_limits<int>::max();

    const Node& node() const { return *chain.back(); }
    const StageDetail& detail() const { return node().detailAs<StageDetail>(); }
    /// The stage's own tensors.
    std::span<const ValueId> operands() const { return std::span(node().inputs).subspan(detail().inputParts); }
    /// Places of the types of its outputs.
    Parts newParts() const { return planner.tensors(node().outputs); }
    StageContext with(Planner& other) const { return {other, sink, chain, id, mostThreads}; }
};

/// One stage of a planned stream, which owns the stages before it. All calls of one pass come on one lane.
class Stage {
public:
    explicit Stage(const StageContext& context);
    virtual ~Stage() = default;
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;

    /// Starts a pass. `next` is called at least once in each, so an error here is one of the first element.
    void open(Lane& lane, Pass pass);
    /// Makes `parts` the next element, valid until the next call. Is not called again once it has given false.
    bool next(Lane& lane) {
        lane.throwIfStopped();
        try {
            return lane.stageTracer() == nullptr ? produce(lane) : produceTraced(lane);
        } catch (...) {
            Sequence::rethrowAt(lane, m_site);
        }
    }
    /// Ends all threads and lets go of all elements. Harmless where no pass is open, or one failed to open.
    virtual void close(Lane& lane) = 0;

    const Parts& parts() const { return m_parts; }

protected:
    virtual void start(Lane& lane, Pass pass) = 0;
    virtual bool produce(Lane& lane) = 0;

    void setParts(Parts parts) { m_parts = std::move(parts); }
    SiteId site() const { return m_site; }
    StageId id() const { return m_id; }
    /// Its threads then count the elements that they make.
    void setThreaded() { m_isThreaded = true; }

private:
    bool produceTraced(Lane& lane);

    SiteId m_site;
    StageId m_id;
    bool m_isThreaded = false;
    Parts m_parts;
};

/// The stage before that of the context.
std::unique_ptr<Stage> planInput(const StageContext& context);

/// A stage that reads another on its own lane, and gives that one's parts unless it sets others.
class ChainedStage : public Stage {
public:
    explicit ChainedStage(const StageContext& context) : Stage(context), m_input(planInput(context)) {
        setParts(m_input->parts());
    }

    void close(Lane& lane) override { m_input->close(lane); }

protected:
    void start(Lane& lane, Pass pass) override { m_input->open(lane, pass); }
    Stage& input() const { return *m_input; }

private:
    std::unique_ptr<Stage> m_input;
};

/// A block that gives a stream: its tensor ops, then its stages.
class PlannedStream {
public:
    /// For a sink.
    PlannedStream(SinkContext& sink, StageId row);
    /// For one of the bodies of a stage, whose args have their places in the context's planner.
    PlannedStream(const StageContext& owner, const Block& body);

    void open(Lane& lane, Pass pass);
    bool next(Lane& lane) const { return m_last->next(lane); }
    void close(Lane& lane) const;
    const Parts& parts() const { return m_last->parts(); }

private:
    PlannedStream(const StageContext& owner, const Block& body, bool isInBody);

    PlannedBlock m_setUp;
    std::vector<const Tensor*> m_states;
    std::unique_ptr<Stage> m_last;
};

/// Has a body read an element where it lies. The element's parts are the body's last args.
void readInPlace(Planner& planner, const Block& body, const Parts& parts);

/// Each of these plans one family of stages.
std::unique_ptr<Stage> planSourceStage(const StageContext& context);
std::unique_ptr<Stage> planBodyStage(const StageContext& context);
std::unique_ptr<Stage> planCountingStage(const StageContext& context);
std::unique_ptr<Stage> planGroupingStage(const StageContext& context);
std::unique_ptr<Stage> planStatefulStage(const StageContext& context);
std::unique_ptr<Stage> planInterleave(const StageContext& context);
std::unique_ptr<Stage> planParallelMap(const StageContext& context, int threads);
std::unique_ptr<Stage> planParallelInterleave(const StageContext& context, int threads);
std::unique_ptr<Stage> planPrefetch(const StageContext& context, bool hasThread);

} // namespace opscope

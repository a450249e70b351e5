#include "engine/streams/element.h"

namespace opscope {
namespace {

/// A stage whose body makes tensors of each element.
class TensorBodyStage : public ChainedStage {
public:
    explicit TensorBodyStage(const StageContext& context) : ChainedStage(context) {
        readInPlace(context.planner, context.node().bodies[0], input().parts());
        m_body = context.planner.block(context.node().bodies[0]);
    }

    void close(Lane& lane) override {
        releaseAll(lane, m_body.leftovers);
        ChainedStage::close(lane);
    }

protected:
    /// False at the end of the input.
    bool runOnNext(Lane& lane) const {
        if (!m_body.leftovers.empty()) {
            releaseAll(lane, m_body.leftovers);
        }
        if (!input().next(lane)) {
            return false;
        }
        m_body.steps.run(lane);
        return true;
    }

    const Parts& results() const { return m_body.outputs; }

private:
    PlannedBlock m_body;
};

class MapStage final : public TensorBodyStage {
public:
    explicit MapStage(const StageContext& context) : TensorBodyStage(context) { setParts(results()); }

private:
    bool produce(Lane& lane) override { return runOnNext(lane); }
};

class FilterStage final : public TensorBodyStage {
public:
    using TensorBodyStage::TensorBodyStage;

private:
    bool produce(Lane& lane) override {
        while (runOnNext(lane)) {
            if (lane.test(*results()[0])) {
                return true;
            }
        }
        return false;
    }
};

class FlatMapStage final : public ChainedStage {
public:
    explicit FlatMapStage(const StageContext& context) : ChainedStage(context), m_inner(planInner(context)) {
        setParts(m_inner.parts());
    }

    void close(Lane& lane) override {
        m_inner.close(lane);
        ChainedStage::close(lane);
    }

private:
    PlannedStream planInner(const StageContext& context) const {
        readInPlace(context.planner, context.node().bodies[0], input().parts());
        return {context, context.node().bodies[0]};
    }

    void start(Lane& lane, Pass pass) override {
        m_pass = pass;
        m_opened = 0;
        ChainedStage::start(lane, pass);
    }

    bool produce(Lane& lane) override {
        while (m_opened == 0 || !m_inner.next(lane)) {
            m_inner.close(lane);
            if (!input().next(lane)) {
                return false;
            }
            m_inner.open(lane, m_pass.nested(++m_opened));
        }
        return true;
    }

    PlannedStream m_inner;
    Pass m_pass;
    std::int64_t m_opened = 0;
};

/// The stream of the branch that a cond chooses.
class ChooseStage final : public Stage {
public:
    explicit ChooseStage(const StageContext& context)
        : Stage(context), m_test(context.planner.tensor(context.operands()[0])),
          m_then(context, context.node().bodies[0]), m_else(context, context.node().bodies[1]) {
        setParts(context.newParts());
    }

    void close(Lane& lane) override { m_chosen->close(lane); }

private:
    void start(Lane& lane, Pass pass) override {
        m_chosen = lane.test(m_test) ? &m_then : &m_else;
        m_chosen->open(lane, pass);
    }

    bool produce(Lane& lane) override {
        if (!m_chosen->next(lane)) {
            return false;
        }
        lend(m_chosen->parts(), parts());
        return true;
    }

    const Tensor& m_test;
    PlannedStream m_then;
    PlannedStream m_else;
    PlannedStream* m_chosen = &m_then;
};

} // namespace

std::unique_ptr<Stage> planBodyStage(const StageContext& context) {
    switch (context.node().op) {
    case OpCode::DataMap:
        return std::make_unique<MapStage>(context);
    case OpCode::DataFilter:
        return std::make_unique<FilterStage>(context);
    case OpCode::DataFlatMap:
        return std::make_unique<FlatMapStage>(context);
    default:
        return std::make_unique<ChooseStage>(context);
    }
}

} // namespace opscope

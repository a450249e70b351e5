#include "engine/execute/carry.h"
#include "engine/streams/pile.h"
#include "engine/streams/stream_state.h"
#include "engine/streams/stream_traits.h"

namespace opscope {
namespace {

/// Makes one pass over its stream each time that it runs.
class SinkStep : public Step {
public:
    SinkStep(Planner& planner, const Node& node)
        : Step(planner.counted(node.site)), m_row(planner.runtime().stages().findOrAdd({node.site})),
          m_stream(planStream(planner, node)) {}

    void run(Lane& lane) final {
        lane.count(site());
        const StageTracer::Span span(lane.stageTracer(), m_row, StageTracer::Activity::Sink);
        for (auto& [value, reading] : m_readings) {
            reading.number = reading.state->as<StreamState>()->readings++;
        }
        try {
            m_stream.open(lane, {});
            consume(lane);
        } catch (...) {
            m_stream.close(lane);
            throw;
        }
        m_stream.close(lane);
    }

protected:
    virtual void consume(Lane& lane) = 0;

    bool next(Lane& lane) const {
        if (!m_stream.next(lane)) {
            return false;
        }
        if (StageTracer* tracer = lane.stageTracer()) [[unlikely]] {
            ++tracer->total(m_row).given;
            ++tracer->total(m_row).made;
        }
        return true;
    }
    const Parts& parts() const { return m_stream.parts(); }

private:
    PlannedStream planStream(Planner& planner, const Node& node) {
        SinkContext context{planner, node, !stagesShareStreamState(node), 0, m_readings};
        return {context, m_row};
    }

    StageId m_row;
    std::map<ValueId, SinkContext::Reading> m_readings;
    PlannedStream m_stream;
};

class CollectStep final : public SinkStep {
public:
    CollectStep(Planner& planner, const Node& node) : SinkStep(planner, node), m_piles(planner, node) {}

private:
    void consume(Lane& lane) override {
        m_piles.begin(lane);
        while (next(lane)) {
            m_piles.add(lane, parts());
        }
        m_piles.finish();
    }

    Piles m_piles;
};

class ReduceStep final : public SinkStep {
public:
    ReduceStep(Planner& planner, const NodeContext& context)
        : SinkStep(planner, context.node), m_body(planBody(planner, context.node)), m_carry(planner, context, m_body) {
        for (Tensor* value : std::span(m_body.args).first(context.node.loop.carried)) {
            m_carried.emplace_back(value, TensorCopier(planner, site(), value->place));
        }
    }

private:
    PlannedBlock planBody(Planner& planner, const Node& node) const {
        readInPlace(planner, node.bodies[1], parts());
        return planner.block(node.bodies[1], {.ownedArgs = node.loop.carried});
    }

    void consume(Lane& lane) override {
        m_carry.enter();
        while (next(lane)) {
            m_body.steps.run(lane);
            m_carry.advance();
            // A value that is the element itself would not outlive it.
            for (auto& [value, copier] : m_carried) {
                if (!value->owner) {
                    value->data = copier.copy(lane, *value, value->owner);
                }
            }
            if (!m_body.leftovers.empty()) {
                releaseAll(lane, m_body.leftovers);
            }
        }
        m_carry.leave();
    }

    PlannedBlock m_body;
    Carry m_carry;
    std::vector<std::pair<Tensor*, TensorCopier>> m_carried;
};

} // namespace

std::unique_ptr<Step> planSink(Planner& planner, const NodeContext& context) {
    if (context.node.op == OpCode::DataCollect) {
        return std::make_unique<CollectStep>(planner, context.node);
    }
    return std::make_unique<ReduceStep>(planner, context);
}

} // namespace opscope

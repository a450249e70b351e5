#include "engine/streams/stream_state.h"

#include <algorithm>

namespace opscope {
namespace {

class StreamStateStep final : public Step {
public:
    StreamStateStep(Planner& planner, const Node& node) : Step(node.site), m_result(planner.tensor(node.outputs[0])) {}

    void run(Lane& /*lane*/) override { m_result.data = &m_state.emplace(); }

private:
    Tensor& m_result;
    std::optional<StreamState> m_state;
};

class ShuffleStage final : public ChainedStage {
public:
    explicit ShuffleStage(const StageContext& context)
        : ChainedStage(context), m_detail(context.detail()), m_keeper(inputKeeper(context, input())) {
        setParts(context.newParts());
        if (!m_detail.hasState) {
            return;
        }
        const ValueId state = context.operands()[0];
        m_state = &context.planner.tensor(state);
        SinkContext& sink = context.sink;
        if (std::ranges::find(sink.node.captures, state) != sink.node.captures.end()) {
            m_reading = &(sink.readings[state] = {&sink.planner.tensor(state)});
        }
    }

    void close(Lane& lane) override {
        // The slots stay, so that the next pass allocates nothing.
        for (Element& element : std::span(m_buffer).first(std::exchange(m_usedSlots, 0))) {
            std::ranges::for_each(element.parts, &BufferRef::reset, &Element::Part::owner);
        }
        ChainedStage::close(lane);
    }

private:
    void start(Lane& lane, Pass pass) override {
        std::uint64_t order = 0;
        if (m_state != nullptr) {
            order = pass.key - m_state->as<StreamState>()->firstPassKey;
            order += m_reading != nullptr ? mixBits(static_cast<std::uint64_t>(m_reading->number)) : 0;
        }
        m_random = m_detail.seed + mixBits(order);
        m_filled = 0;
        m_hasEnded = false;
        input().open(lane, pass);
    }

    bool produce(Lane& lane) override {
        while (!m_hasEnded && std::cmp_less(m_filled, m_detail.size)) {
            m_hasEnded = !input().next(lane);
            if (!m_hasEnded) {
                m_usedSlots = std::max(m_usedSlots, m_filled + 1);
                m_buffer.resize(std::max(m_buffer.size(), m_usedSlots));
                m_keeper.keep(lane, m_buffer[m_filled++]);
            }
        }
        if (m_filled == 0) {
            return false;
        }
        constexpr std::uint64_t kSplitMixStep = 0x9E3779B97F4A7C15U;
        m_random += kSplitMixStep;
        const std::size_t drawn = mixBits(m_random) % m_filled;
        std::swap(m_buffer[drawn], m_buffer[--m_filled]);
        m_buffer[m_filled].lend(parts());
        return true;
    }

    const StageDetail& m_detail;
    ElementKeeper m_keeper;
    const Tensor* m_state = nullptr;
    const SinkContext::Reading* m_reading = nullptr;
    std::vector<Element> m_buffer;
    std::size_t m_filled = 0;
    std::size_t m_usedSlots = 0;
    std::uint64_t m_random = 0;
    bool m_hasEnded = false;
};

/// A pass that finds no complete one records its own, and the first to reach the end is kept.
class CacheStage final : public ChainedStage {
public:
    explicit CacheStage(const StageContext& context)
        : ChainedStage(context), m_state(context.planner.tensor(context.operands()[0])),
          m_keeper(inputKeeper(context, input())) {
        setParts(context.newParts());
    }

    void close(Lane& lane) override {
        m_recorded.clear();
        ChainedStage::close(lane);
    }

private:
    StreamState& state() const { return *m_state.as<StreamState>(); }

    void start(Lane& lane, Pass pass) override {
        m_position = 0;
        {
            const std::scoped_lock lock(state().cacheLock);
            m_replayed = state().cached ? &*state().cached : nullptr;
        }
        if (m_replayed == nullptr) {
            input().open(lane, pass);
        }
    }

    bool produce(Lane& lane) override {
        if (m_replayed == nullptr) {
            return record(lane);
        }
        if (m_position == m_replayed->size()) {
            return false;
        }
        (*m_replayed)[m_position++].lend(parts());
        return true;
    }

    bool record(Lane& lane) {
        if (input().next(lane)) {
            m_keeper.keep(lane, m_recorded.emplace_back());
            m_recorded.back().lend(parts());
            return true;
        }
        const std::scoped_lock lock(state().cacheLock);
        if (!state().cached) {
            state().cached = std::exchange(m_recorded, {});
        }
        return false;
    }

    const Tensor& m_state;
    ElementKeeper m_keeper;
    std::vector<Element> m_recorded;
    const std::vector<Element>* m_replayed = nullptr;
    std::size_t m_position = 0;
};

} // namespace

std::unique_ptr<Step> planStreamState(Planner& planner, const NodeContext& context) {
    return std::make_unique<StreamStateStep>(planner, context.node);
}

std::unique_ptr<Stage> planStatefulStage(const StageContext& context) {
    if (context.node().op == OpCode::DataShuffle) {
        return std::make_unique<ShuffleStage>(context);
    }
    return std::make_unique<CacheStage>(context);
}

} // namespace opscope

#include "engine/streams/interleave_slots.h"

namespace opscope {
namespace {

class InterleaveStage final : public ChainedStage {
public:
    explicit InterleaveStage(const StageContext& context)
        : ChainedStage(context), m_keeper(inputKeeper(context, input())), m_turn(context.detail()) {
        for (std::int64_t index = 0; index < context.detail().cycle; ++index) {
            m_slots.push_back({{context, context.planner.forCopy()}});
        }
        setParts(context.newParts());
    }

    void close(Lane& lane) override {
        for (Slot& slot : m_slots) {
            slot.inner.discard(lane);
            slot.isOpen = false;
        }
        ChainedStage::close(lane);
    }

private:
    struct Slot {
        InterleavedStream inner;
        bool isOpen = false;
    };

    void start(Lane& lane, Pass pass) override {
        m_pass = pass;
        m_opened = m_closed = 0;
        m_hasInputEnded = false;
        m_turn.giveTo(0);
        for (const Slot& slot : m_slots) {
            slot.inner.refreshCaptures();
        }
        input().open(lane, pass);
    }

    bool produce(Lane& lane) override {
        while (!m_hasInputEnded || m_closed < m_opened) {
            Slot& slot = m_slots[m_turn.slot()];
            if (!slot.isOpen && !m_hasInputEnded) {
                refill(lane, slot);
            }
            if (slot.isOpen && slot.inner.stream().next(lane)) {
                lend(slot.inner.stream().parts(), parts());
                m_turn.countElement();
                return true;
            }
            if (std::exchange(slot.isOpen, false)) {
                slot.inner.stream().close(lane);
                ++m_closed;
            }
            m_turn.passOn();
        }
        return false;
    }

    void refill(Lane& lane, Slot& slot) {
        slot.isOpen = input().next(lane);
        m_hasInputEnded = !slot.isOpen;
        if (slot.isOpen) {
            m_keeper.keep(lane, slot.inner.argument());
            slot.inner.open(lane, m_pass.nested(++m_opened));
        }
    }

    ElementKeeper m_keeper;
    std::deque<Slot> m_slots;
    Turn m_turn;
    Pass m_pass;
    std::int64_t m_opened = 0;
    std::int64_t m_closed = 0;
    bool m_hasInputEnded = false;
};

} // namespace

std::unique_ptr<Stage> planInterleave(const StageContext& context) {
    return std::make_unique<InterleaveStage>(context);
}

} // namespace opscope

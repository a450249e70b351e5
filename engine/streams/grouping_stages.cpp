#include "engine/streams/element.h"
#include "engine/streams/pile.h"
#include "engine/streams/row_cursor.h"
#include "kernels/tensor/errors.h"

namespace opscope {
namespace {

class BatchStage final : public ChainedStage {
public:
    explicit BatchStage(const StageContext& context)
        : ChainedStage(context), m_detail(context.detail()), m_piles(context.planner, context.node()) {
        setParts(context.newParts());
    }

    void close(Lane& lane) override {
        releaseAll(lane, parts());
        ChainedStage::close(lane);
    }

private:
    void start(Lane& lane, Pass pass) override {
        m_hasEnded = false;
        input().open(lane, pass);
    }

    bool produce(Lane& lane) override {
        if (m_hasEnded || !input().next(lane)) {
            return false;
        }
        // Unequal shapes in a remainder that is dropped are no error.
        std::exception_ptr mismatch;
        std::int64_t count = 0;
        m_piles.begin(lane);
        do {
            try {
                m_piles.add(lane, input().parts());
            } catch (const ShapeError&) {
                mismatch = mismatch ? mismatch : std::current_exception();
            }
        } while (++count < m_detail.size && input().next(lane));
        m_hasEnded = count < m_detail.size;
        if (m_hasEnded && m_detail.dropsRemainder) {
            return false;
        }
        if (mismatch) {
            std::rethrow_exception(mismatch);
        }
        m_piles.finish();
        return true;
    }

    const StageDetail& m_detail;
    Piles m_piles;
    bool m_hasEnded = false;
};

class UnbatchStage final : public ChainedStage {
public:
    explicit UnbatchStage(const StageContext& context)
        : ChainedStage(context), m_rows(input().parts(), context.newParts()) {
        setParts(context.newParts());
    }

private:
    void start(Lane& lane, Pass pass) override {
        m_rows.clear();
        input().open(lane, pass);
    }

    bool produce(Lane& lane) override {
        while (!m_rows.next()) {
            if (!input().next(lane)) {
                return false;
            }
            m_rows.begin();
        }
        return true;
    }

    RowCursor m_rows;
};

class WindowStage final : public ChainedStage {
public:
    explicit WindowStage(const StageContext& context)
        : ChainedStage(context), m_detail(context.detail()), m_keeper(inputKeeper(context, input())),
          m_piles(context.planner, context.node()) {
        for (const Tensor* part : input().parts()) {
            m_member.push_back(&context.planner.temporary(part->type, part->place));
        }
        setParts(context.newParts());
    }

    void close(Lane& lane) override {
        m_ring.clear();
        releaseAll(lane, parts());
        ChainedStage::close(lane);
    }

private:
    void start(Lane& lane, Pass pass) override {
        m_oldest = 0;
        input().open(lane, pass);
    }

    bool produce(Lane& lane) override {
        const auto size = static_cast<std::size_t>(m_detail.size);
        for (std::int64_t wanted = m_ring.empty() ? m_detail.size : m_detail.shift; wanted > 0; --wanted) {
            if (!input().next(lane)) {
                return false;
            }
            if (m_ring.size() < size) {
                m_keeper.keep(lane, m_ring.emplace_back());
            } else if (wanted <= m_detail.size) {
                m_keeper.keep(lane, m_ring[m_oldest]);
                m_oldest = (m_oldest + 1) % size;
            }
        }
        m_piles.begin(lane);
        for (std::size_t index = 0; index < size; ++index) {
            m_ring[(m_oldest + index) % size].lend(m_member);
            m_piles.add(lane, m_member);
        }
        m_piles.finish();
        return true;
    }

    const StageDetail& m_detail;
    ElementKeeper m_keeper;
    Piles m_piles;
    Parts m_member;
    std::vector<Element> m_ring;
    std::size_t m_oldest = 0;
};

} // namespace

std::unique_ptr<Stage> planGroupingStage(const StageContext& context) {
    switch (context.node().op) {
    case OpCode::DataBatch:
        return std::make_unique<BatchStage>(context);
    case OpCode::DataUnbatch:
        return std::make_unique<UnbatchStage>(context);
    default:
        return std::make_unique<WindowStage>(context);
    }
}

} // namespace opscope

#include "engine/streams/stage.h"

namespace opscope {
namespace {

class TakeStage final : public ChainedStage {
public:
    explicit TakeStage(const StageContext& context) : ChainedStage(context), m_count(context.detail().count) {}

private:
    void start(Lane& lane, Pass pass) override {
        m_taken = 0;
        if (m_count != 0) {
            input().open(lane, pass);
        }
    }

    bool produce(Lane& lane) override {
        if (m_taken++ != m_count) {
            return input().next(lane);
        }
        // The stages after it may have much left to do, and no thread should read ahead meanwhile.
        input().close(lane);
        return false;
    }

    std::int64_t m_count;
    std::int64_t m_taken = 0;
};

class SkipStage final : public ChainedStage {
public:
    explicit SkipStage(const StageContext& context) : ChainedStage(context), m_count(context.detail().count) {}

private:
    void start(Lane& lane, Pass pass) override {
        m_skipped = 0;
        input().open(lane, pass);
    }

    bool produce(Lane& lane) override {
        for (; m_skipped != m_count; ++m_skipped) {
            if (!input().next(lane)) {
                return false;
            }
        }
        return input().next(lane);
    }

    std::int64_t m_count;
    std::int64_t m_skipped = 0;
};

class RepeatStage final : public ChainedStage {
public:
    explicit RepeatStage(const StageContext& context) : ChainedStage(context), m_count(context.detail().count) {}

private:
    void start(Lane& /*lane*/, Pass pass) override {
        m_pass = pass;
        m_passes = 0;
    }

    bool produce(Lane& lane) override {
        if (m_passes > 0 && input().next(lane)) {
            return true;
        }
        while (m_passes != m_count) {
            input().close(lane);
            input().open(lane, m_pass.nested(m_passes++));
            if (input().next(lane)) {
                return true;
            }
            // As in tf.data, nothing repeated without end is nothing, and does not hang.
            if (m_count == kNoEnd) {
                break;
            }
        }
        return false;
    }

    std::int64_t m_count;
    std::int64_t m_passes = 0;
    Pass m_pass;
};

} // namespace

std::unique_ptr<Stage> planCountingStage(const StageContext& context) {
    switch (context.node().op) {
    case OpCode::DataTake:
        return std::make_unique<TakeStage>(context);
    case OpCode::DataSkip:
        return std::make_unique<SkipStage>(context);
    default:
        return std::make_unique<RepeatStage>(context);
    }
}

} // namespace opscope

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace opscope {

/// Every number that the plan read from tensor data in one call: tests of loops and branches, and sizes. With them a
/// call with empty kernels takes the same path as the real one.
class BranchTape {
public:
    void startRecording() {
        m_runs.clear();
        m_isReplaying = false;
        m_isComplete = true;
    }

    void rewind() {
        m_isReplaying = true;
        m_next = 0;
        m_current = {};
    }

    bool isComplete() const { return m_isComplete; }
    void invalidate() { m_isComplete = false; }

    /// Records the number, or replaces it by the recorded one.
    std::int64_t pass(std::int64_t observed) {
        if (m_isReplaying) {
            if (m_current.length == 0) {
                m_current = m_runs.at(m_next++);
            }
            --m_current.length;
            return m_current.value;
        }
        if (!m_runs.empty() && m_runs.back().value == observed) {
            ++m_runs.back().length;
        } else if (m_runs.size() < kMostRuns) {
            m_runs.push_back({observed, 1});
        } else {
            invalidate();
        }
        return observed;
    }

private:
    struct Run {
        std::int64_t value = 0;
        std::int64_t length = 0;
    };

    static constexpr std::size_t kMostRuns = std::size_t{1} << 23U;

    std::vector<Run> m_runs;
    Run m_current;
    std::size_t m_next = 0;
    bool m_isReplaying = false;
    bool m_isComplete = false;
};

} // namespace opscope

#pragma once

#include <cstdint>
#include <unordered_map>

namespace opscope::standin {

/// Who touches memory, and when.
struct Accessor {
    std::int64_t block = kNobody;
    int thread = 0;
    /// How many barriers its block has passed.
    std::int64_t phase = 0;

    static constexpr int kNobody = -1;
    static constexpr int kSeveral = -2;

    /// True if no barrier puts this access before the other.
    bool isConcurrentWith(const Accessor& later) const {
        return block != kNobody && (block != later.block || (phase == later.phase && thread != later.thread));
    }
};

/// Finds an element that one thread reads and another writes, in either order, with no barrier between the two.
/// Several threads may write one element: CUDA promises that one of them wins.
class RaceDetector {
public:
    void clear() { m_elements = {}; }

    /// Notes the access. False if it races with an earlier one.
    bool admits(std::uintptr_t address, bool isWrite, const Accessor& now) {
        Element& element = m_elements[address];
        Accessor& same = isWrite ? element.writer : element.reader;
        if (!same.isConcurrentWith(now)) {
            same = now;
        } else if (same.block != now.block) {
            same.block = Accessor::kSeveral;
        } else {
            same.thread = Accessor::kSeveral;
        }
        return !(isWrite ? element.reader : element.writer).isConcurrentWith(now);
    }

private:
    struct Element {
        Accessor reader;
        Accessor writer;
    };

    std::unordered_map<std::uintptr_t, Element> m_elements;
};

} // namespace opscope::standin

#pragma once

#include "engine/execute/row_starts.h"
#include "engine/streams/stage.h"

namespace opscope {

/// Stacks one part of elements whose number is not known beforehand.
class Pile {
public:
    Pile(Planner& planner, ValueId result, SiteId owner);

    void begin(Lane& lane);
    /// Throws ShapeError for a shape that does not go with those before it.
    void add(Lane& lane, const Tensor& part) {
        const std::int64_t bytes = m_partBytes >= 0 ? m_partBytes : checkShape(part);
        if (m_usedBytes + bytes > m_capacity) [[unlikely]] {
            grow(lane, m_usedBytes + bytes);
        }
        m_copySite.copy(lane, m_result.as<std::byte>() + m_usedBytes, part.data, bytes);
        m_usedBytes += bytes;
        ++m_count;
    }
    void finish();

private:
    /// Gives its bytes.
    std::int64_t checkShape(const Tensor& part);
    void grow(Lane& lane, std::int64_t bytes);

    Tensor& m_result;
    ValueInfo m_declared;
    KernelSite m_copySite;
    /// -1 if it depends on data.
    std::int64_t m_partBytes;
    std::int64_t m_count = 0;
    std::int64_t m_usedBytes = 0;
    std::int64_t m_capacity = 0;
    Shape m_firstShape;
    /// Empty until two first axes differ.
    std::vector<std::int64_t> m_rowStarts;
    RowStarts m_finishedStarts;
};

/// One pile for each output of a node.
class Piles {
public:
    Piles(Planner& planner, const Node& node);

    void begin(Lane& lane);
    void add(Lane& lane, const Parts& parts) {
        for (std::size_t index = 0; index < parts.size(); ++index) {
            m_piles[index].add(lane, *parts[index]);
        }
    }
    void finish();

private:
    std::vector<Pile> m_piles;
};

} // namespace opscope

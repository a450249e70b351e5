#include "engine/streams/pile.h"

#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {

Pile::Pile(Planner& planner, ValueId result, SiteId owner)
    : m_result(planner.tensor(result)), m_declared(planner.values()[result]),
      m_copySite(planner.stackingKernel(owner, m_result.place)),
      m_partBytes(m_declared.type.shape.from(1).isKnown() ? m_result.rowBytes() : -1),
      m_firstShape(m_declared.type.shape.from(1)) {}

void Pile::begin(Lane& lane) {
    // The last pile is the best guess at the size of this one, and the buffer that it grew to has its pages already.
    lane.provide(m_result, m_usedBytes, std::min(m_capacity, 2 * m_usedBytes));
    m_capacity = m_result.owner->capacity;
    m_count = m_usedBytes = 0;
    m_rowStarts.clear();
}

std::int64_t Pile::checkShape(const Tensor& part) {
    const Shape& shape = part.type.shape;
    if (m_count == 0) {
        m_firstShape = shape;
    }
    const int firstFixed = m_declared.mayBeRagged ? 1 : 0;
    if (!sameShape(shape.from(firstFixed), m_firstShape.from(firstFixed))) {
        throw ShapeError(fmt::format("elements of the shapes {} and {} cannot be stacked; only those of data.collect "
                                     "may differ, and only in their first axis",
                                     describe(m_firstShape), describe(shape)));
    }
    if (m_rowStarts.empty() && shape.size(0) != m_firstShape.size(0)) {
        for (std::int64_t row = 0; row <= m_count; ++row) {
            m_rowStarts.push_back(row * m_firstShape.size(0));
        }
    }
    if (!m_rowStarts.empty()) {
        m_rowStarts.push_back(m_rowStarts.back() + shape.size(0));
    }
    return part.type.bytes();
}

void Pile::grow(Lane& lane, std::int64_t bytes) {
    Tensor larger{.place = m_result.place};
    lane.provide(larger, std::max(bytes, 2 * m_capacity));
    if (m_usedBytes > 0) {
        m_copySite.copy(lane, larger.data, m_result.data, m_usedBytes);
    }
    m_result.data = larger.data;
    m_result.owner = std::move(larger.owner);
    m_capacity = m_result.owner->capacity;
}

void Pile::finish() {
    Shape& shape = m_result.type.shape;
    m_result.rowStarts.reset();
    if (m_partBytes >= 0) {
        shape[0] = Dim{m_count};
    } else if (m_count == 0) {
        shape = m_declared.type.shape;
        for (int axis = 0; axis < shape.rank(); ++axis) {
            shape[axis] = axis > 0 && shape[axis].isKnown() ? shape[axis] : Dim{0};
        }
    } else if (m_rowStarts.empty()) {
        shape = m_firstShape.withLeading(Dim{m_count});
    } else {
        shape = m_firstShape.from(1).withLeading(Dim{m_rowStarts.back()});
        m_finishedStarts.renewFor(m_result) = m_rowStarts;
    }
}

Piles::Piles(Planner& planner, const Node& node) {
    for (const ValueId output : node.outputs) {
        m_piles.emplace_back(planner, output, node.site);
    }
}

void Piles::begin(Lane& lane) {
    for (Pile& pile : m_piles) {
        pile.begin(lane);
    }
}

void Piles::finish() {
    std::ranges::for_each(m_piles, &Pile::finish);
}

} // namespace opscope

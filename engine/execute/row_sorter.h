#pragma once

#include "engine/execute/planner.h"

namespace opscope {

/// Row numbers, in the memory of the device that moves the rows.
struct RowList {
    /// Null for 0, 1, 2 and so on.
    const std::int64_t* rows = nullptr;
    std::int64_t count = 0;
};

/// Splits a batch by a flag for each row, and moves rows accordingly. A body only ever sees the rows that are meant
/// for it, so a finished row or a branch not taken can neither hang nor fail. The flags are on the host.
class RowSorter {
public:
    RowSorter(Planner& planner, const Node& node);

    /// Returns how many flags are true. The order then lists those rows, and after them the others.
    std::int64_t partition(Lane& lane, const Tensor& flags);
    RowList order(std::int64_t first, std::int64_t count) const { return {m_order.as<std::int64_t>() + first, count}; }
    /// Makes `rows` a vector of the order, which the next partition leaves alone.
    void keepOrder(Tensor& rows) const { Link{&m_order, &rows}.pass(); }

    /// `to` becomes these rows of `from`, which may be the same tensor.
    void gather(Lane& lane, const Tensor& from, RowList rows, Tensor& to) const;
    /// Writes these rows of `from` to the rows `toRows` of `to`.
    void move(Lane& lane, const Tensor& from, RowList rows, const Tensor& to, const std::int64_t* toRows) const;

    /// Gives `tensor` room for this many rows like those of `model`.
    static void shapeLike(Lane& lane, Tensor& tensor, const Tensor& model, std::int64_t count);

private:
    KernelSite m_partitionSite;
    KernelSite m_gatherSite;
    KernelSite m_scatterSite;
    SiteId m_uploadSite;
    Tensor& m_hostOrder;
    Tensor& m_order;
};

} // namespace opscope

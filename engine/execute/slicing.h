#pragma once

#include "engine/execute/planner.h"
#include "engine/execute/row_starts.h"

#include <mutex>
#include <optional>

namespace opscope {

/// The common size of axis 0. Throws ShapeError if they differ.
std::int64_t commonRowCount(std::span<Tensor* const> tensors);

/// Points a body's arg at slices of a tensor, which it borrows.
class Slicer {
public:
    Slicer(const Tensor& whole, Tensor& slice) : m_whole(&whole), m_slice(&slice) {}

    /// Takes up the tensor's present shape. With `keepsAxis`, the arg holds several slices at once.
    void begin(bool keepsAxis);

    void select(std::int64_t row) const {
        if (m_whole->rowStarts) [[unlikely]] {
            const std::vector<std::int64_t>& starts = *m_whole->rowStarts;
            const auto index = static_cast<std::size_t>(row);
            selectRange(starts[index], starts[index + 1] - starts[index]);
        } else {
            m_slice->data = m_whole->as<std::byte>() + row * m_rowBytes;
        }
    }

    void selectRange(std::int64_t first, std::int64_t count) const {
        m_slice->data = m_whole->as<std::byte>() + first * m_rowBytes;
        m_slice->type.shape[0] = Dim{count};
    }

private:
    const Tensor* m_whole;
    Tensor* m_slice;
    std::int64_t m_rowBytes = 0;
};

/// Gathers one output of each slice into a tensor. Several threads may put different slices at once.
class Stacker {
public:
    Stacker(Planner& planner, ValueId result, SiteId owner)
        : Stacker(planner.tensor(result), planner.values()[result], owner) {}
    Stacker(Tensor& result, const ValueInfo& declared, SiteId owner);

    /// Gives its copies rows in traces. Slices that are placed need none.
    void planCopies(const Planner& planner);

    void begin(Lane& lane, std::int64_t count);

    /// Has the kernel that makes a slice write it to its final place. Only for slices of a known shape.
    void place(Tensor& slice, std::int64_t row) const { slice.data = m_result.as<std::byte>() + row * m_rowBytes; }
    void put(Lane& lane, const Tensor& slice, std::int64_t row);
    /// The slices from `first` on, along axis 0 of `slices`.
    void putRange(Lane& lane, const Tensor& slices, std::int64_t first);

    /// Throws ShapeError for slices that cannot be stacked.
    void finish(Lane& lane);
    /// Lets go of the slices of a run that has failed.
    void dropPieces() { m_pieces.clear(); }

private:
    /// A slice that has to wait until the sizes of all are known.
    struct Piece {
        BufferRef owner;
        const void* data = nullptr;
        std::int64_t length = 0;
    };

    void copy(Lane& lane, const void* from, std::int64_t row, std::int64_t count);
    void joinPieces(Lane& lane, std::int64_t stepBytes);
    void checkShape(const Shape& shape);

    Tensor& m_result;
    ValueInfo m_declared;
    bool m_hasKnownSlices;
    std::int64_t m_rowBytes = 0;
    SiteId m_owner;
    KernelSite m_copySite;
    std::vector<Piece> m_pieces;
    RowStarts m_rowStarts;
    std::optional<Shape> m_firstShape;
    std::mutex m_shapeLock;
};

/// A deque, as a Stacker cannot move.
using Stackers = std::deque<Stacker>;

Stackers makeStackers(Planner& planner, const Node& node);

/// A body that is run once for each slice, with its last args sliced and its last outputs stacked.
class SliceBody {
public:
    /// `sliced` and `stackers` go with the args and outputs that follow the carried ones.
    SliceBody(Planner& planner, const Node& node, std::span<Tensor* const> sliced, Stackers& stackers);

    void begin(bool takesRanges);

    void run(Lane& lane, std::int64_t row) const {
        for (const Slicer& slicer : m_slicers) {
            slicer.select(row);
        }
        for (const Output& output : m_placed) {
            output.stacker->place(*output.slice, row);
        }
        m_block.steps.run(lane);
        for (const Output& output : m_copied) {
            output.stacker->put(lane, *output.slice, row);
        }
    }

    /// For a batched body, on the slices from `first` on.
    void runRange(Lane& lane, std::int64_t first, std::int64_t count) const;

    const PlannedBlock& block() const { return m_block; }

private:
    struct Output {
        Stacker* stacker;
        Tensor* slice;
    };

    PlannedBlock m_block;
    std::vector<Slicer> m_slicers;
    std::vector<Output> m_placed;
    std::vector<Output> m_copied;
};

} // namespace opscope

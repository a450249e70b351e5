#include "engine/execute/slicing.h"

#include "kernels/ops/shape_rules.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {

std::int64_t commonRowCount(std::span<Tensor* const> tensors) {
    const std::int64_t count = tensors.front()->rowCount();
    for (const Tensor* tensor : tensors.subspan(1)) {
        if (tensor->rowCount() != count) {
            throw ShapeError(
                fmt::format("its inputs need one size on axis 0, but have {} and {} rows", count, tensor->rowCount()));
        }
    }
    return count;
}

void Slicer::begin(bool keepsAxis) {
    const Shape& shape = m_whole->type.shape;
    m_slice->type.shape = keepsAxis || m_whole->rowStarts ? shape : shape.from(1);
    m_rowBytes = m_whole->rowBytes();
}

Stacker::Stacker(Tensor& result, const ValueInfo& declared, SiteId owner)
    : m_result(result), m_declared(declared), m_hasKnownSlices(m_declared.type.shape.from(1).isKnown()),
      m_rowBytes(m_hasKnownSlices ? m_result.rowBytes() : 0), m_owner(owner) {}

void Stacker::planCopies(const Planner& planner) {
    m_copySite = planner.stackingKernel(m_owner, m_result.place);
}

void Stacker::begin(Lane& lane, std::int64_t count) {
    if (m_hasKnownSlices) {
        m_result.type.shape[0] = Dim{count};
        checkElementCount(m_result.type.shape);
        lane.provide(m_result, count * m_rowBytes);
    } else {
        m_pieces.assign(static_cast<std::size_t>(count), {});
        m_firstShape.reset();
    }
}

void Stacker::copy(Lane& lane, const void* from, std::int64_t row, std::int64_t count) {
    m_copySite.copy(lane, m_result.as<std::byte>() + row * m_rowBytes, from, count * m_rowBytes);
}

void Stacker::put(Lane& lane, const Tensor& slice, std::int64_t row) {
    if (m_hasKnownSlices) {
        copy(lane, slice.data, row, 1);
        return;
    }
    checkShape(slice.type.shape);
    m_pieces[static_cast<std::size_t>(row)] = {slice.owner, slice.data, slice.type.shape.size(0)};
}

void Stacker::putRange(Lane& lane, const Tensor& slices, std::int64_t first) {
    if (m_hasKnownSlices) {
        copy(lane, slices.data, first, slices.rowCount());
        return;
    }
    checkShape(slices.type.shape.from(1));
    const std::int64_t rowBytes = slices.rowBytes();
    for (std::int64_t row = 0; row < slices.rowCount(); ++row) {
        m_pieces[static_cast<std::size_t>(first + row)] = {slices.owner, slices.as<std::byte>() + row * rowBytes,
                                                           slices.type.shape.size(1)};
    }
}

void Stacker::checkShape(const Shape& shape) {
    const std::scoped_lock lock(m_shapeLock);
    if (!m_firstShape) {
        m_firstShape = shape;
    }
    const int firstFixed = m_declared.mayBeRagged ? 1 : 0;
    if (!sameShape(shape.from(firstFixed), m_firstShape->from(firstFixed))) {
        throw ShapeError(fmt::format("results of the shapes {} and {} cannot be stacked; only those of a map may "
                                     "differ, and only in their first axis",
                                     describe(*m_firstShape), describe(shape)));
    }
}

void Stacker::finish(Lane& lane) {
    if (m_hasKnownSlices) {
        return;
    }
    Shape& shape = m_result.type.shape;
    m_result.rowStarts.reset();
    if (!m_firstShape) {
        shape = m_declared.type.shape;
        for (int axis = 0; axis < shape.rank(); ++axis) {
            shape[axis] = axis > 0 && shape[axis].isKnown() ? shape[axis] : Dim{0};
        }
        lane.provide(m_result, 0);
        return;
    }
    const std::int64_t stepBytes = m_firstShape->count(1, m_firstShape->rank()) * elementBytes(m_result.type.dtype);
    if (std::ranges::all_of(m_pieces, [&](const Piece& piece) { return piece.length == m_pieces[0].length; })) {
        shape = m_firstShape->withLeading(Dim{std::ssize(m_pieces)});
    } else {
        std::vector<std::int64_t>& starts = m_rowStarts.renewFor(m_result);
        starts.push_back(0);
        for (const Piece& piece : m_pieces) {
            starts.push_back(starts.back() + piece.length);
        }
        shape = m_firstShape->from(1).withLeading(Dim{starts.back()});
    }
    lane.provide(m_result, m_result.type.bytes());
    joinPieces(lane, stepBytes);
    m_pieces.clear();
}

void Stacker::joinPieces(Lane& lane, std::int64_t stepBytes) {
    auto* to = m_result.as<std::byte>();
    if (m_copySite.queue != nullptr) {
        for (const Piece& piece : m_pieces) {
            m_copySite.copy(lane, to, piece.data, piece.length * stepBytes);
            to += piece.length * stepBytes;
        }
        return;
    }
    lane.launch(m_copySite.kernel, [&] {
        for (const Piece& piece : m_pieces) {
            to = std::copy_n(static_cast<const std::byte*>(piece.data), piece.length * stepBytes, to);
        }
    });
}

Stackers makeStackers(Planner& planner, const Node& node) {
    Stackers stackers;
    for (const ValueId output : std::span(node.outputs).subspan(node.loop.carried)) {
        stackers.emplace_back(planner, output, node.site);
    }
    return stackers;
}

SliceBody::SliceBody(Planner& planner, const Node& node, std::span<Tensor* const> sliced, Stackers& stackers)
    : m_block(planner.block(node.bodies[0],
                            {.ownedArgs = node.loop.carried, .placesOutputs = node.op != OpCode::BatchedMap})) {
    const std::size_t carried = node.loop.carried;
    for (std::size_t index = 0; index < sliced.size(); ++index) {
        m_slicers.emplace_back(*sliced[index], *m_block.args[carried + index]);
    }
    for (std::size_t index = carried; index < m_block.outputs.size(); ++index) {
        (m_block.isPlaced[index] ? m_placed : m_copied).push_back({&stackers[index - carried], m_block.outputs[index]});
    }
    for (const Output& output : m_copied) {
        output.stacker->planCopies(planner);
    }
}

void SliceBody::begin(bool takesRanges) {
    for (Slicer& slicer : m_slicers) {
        slicer.begin(takesRanges);
    }
}

void SliceBody::runRange(Lane& lane, std::int64_t first, std::int64_t count) const {
    for (const Slicer& slicer : m_slicers) {
        slicer.selectRange(first, count);
    }
    m_block.steps.run(lane);
    for (const Output& output : m_copied) {
        output.stacker->putRange(lane, *output.slice, first);
    }
}

} // namespace opscope

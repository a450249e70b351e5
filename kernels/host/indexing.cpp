// gather and update.

#include "kernels/host/buffers.h"
#include "kernels/host/elementwise.h"
#include "kernels/host/host_ops.h"
#include "kernels/host/split_work.h"
#include "kernels/host/strided_layout.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <cstring>

namespace opscope::host {
namespace {

[[noreturn]] void failForIndex(std::int64_t index, std::int64_t size) {
    throw KernelError(fmt::format("index {} is out of range for an axis of size {}", index, size));
}

/// The axis that is indexed, which follows the batch axes.
struct IndexedRows {
    explicit IndexedRows(const OpCall& call)
        : count(call.input(0).shape.size(call.attributes.batchRank)),
          rowBytes(call.input(0).shape.count(call.attributes.batchRank + 1, call.input(0).rank()) *
                   elementBytes(call.output.dtype)),
          indexDType(call.input(1).dtype) {}

    /// The offset in bytes of the row that one of the indices names.
    std::int64_t offsetOf(const void* indices, std::int64_t position) const {
        const std::int64_t index = readIndex(indices, indexDType, position);
        if (index < -count || index >= count) {
            failForIndex(index, count);
        }
        return (index < 0 ? index + count : index) * rowBytes;
    }

    std::int64_t bytes() const { return count * rowBytes; }

    std::int64_t count;
    std::int64_t rowBytes;
    DType indexDType;
};

void gatherRows(IndexedRows rows, const std::byte* x, const void* indices, std::int64_t first, std::int64_t count,
                std::byte* output) {
    visitByteCount(rows.rowBytes, [&](auto bytes) {
        for (std::int64_t i = 0; i < count; ++i) {
            const std::int64_t offset = rows.offsetOf(indices, first + i);
            if (bytes > 0) {
                std::memcpy(output + i * rows.rowBytes, x + offset, bytes);
            }
        }
    });
}

/// The part of a type after its first `rank` axes.
TensorType after(const TensorType& type, int rank) {
    return {type.dtype, type.shape.from(rank)};
}

/// An update with batch axes, or with a value to broadcast.
class GeneralUpdate {
public:
    explicit GeneralUpdate(const OpCall& call)
        : m_rows(call), m_batches(batchLayout(call)), m_copy(prepareCopy(call.input(0), call.output)),
          m_writeRow(prepareCopy(after(call.input(2), call.attributes.batchRank),
                                 after(call.output, call.attributes.batchRank + 1))) {}

    void operator()(const void* const* inputs, void* output) const {
        if (output != inputs[0]) {
            m_copy(inputs, output);
        }
        splitWork(m_batches.count(), 4 * copyCost(m_rows.rowBytes), [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t batch = begin; batch < end; ++batch) {
                const Offsets offsets = m_batches.offsetsAt(batch);
                const void* value = as<std::byte>(inputs[2]) + offsets[1];
                const std::int64_t row = m_rows.offsetOf(inputs[1], offsets[0]);
                m_writeRow(&value, as<std::byte>(output) + batch * m_rows.bytes() + row);
            }
        });
    }

private:
    static StridedLayout batchLayout(const OpCall& call) {
        const int rank = call.attributes.batchRank;
        const std::array grids{BlockGrid{&call.input(1).shape, rank, 1},
                               BlockGrid{&call.input(2).shape, rank, after(call.input(2), rank).bytes()}};
        return broadcastLayout(call.output.shape, rank, grids);
    }

    IndexedRows m_rows;
    StridedLayout m_batches;
    HostKernel m_copy;
    HostKernel m_writeRow;
};

} // namespace

HostKernel prepareGather(const OpCall& call) {
    const IndexedRows rows(call);
    const int rank = call.attributes.batchRank;
    const Shape& indices = call.input(1).shape;
    const std::int64_t count = indices.count(rank, indices.rank());
    // With one x for all, the batch axes are just more axes of indices.
    if (call.input(0).shape.count(0, rank) == 1) {
        return [rows, total = indices.count()](const void* const* inputs, void* output) {
            splitWork(total, copyCost(rows.rowBytes), [&](std::int64_t begin, std::int64_t end) {
                gatherRows(rows, as<std::byte>(inputs[0]), inputs[1], begin, end - begin,
                           as<std::byte>(output) + begin * rows.rowBytes);
            });
        };
    }
    const std::array grids{BlockGrid{&call.input(0).shape, rank, rows.bytes()}, BlockGrid{&indices, rank, count}};
    return [rows, count, batches = broadcastLayout(call.output.shape, rank, grids)](const void* const* inputs,
                                                                                    void* output) {
        splitGroups(batches.count(), count, 2 * copyCost(rows.rowBytes),
                    [&](std::int64_t batch, std::int64_t first, std::int64_t length, std::int64_t position) {
                        const Offsets offsets = batches.offsetsAt(batch);
                        gatherRows(rows, as<std::byte>(inputs[0]) + offsets[0], inputs[1], offsets[1] + first, length,
                                   as<std::byte>(output) + position * rows.rowBytes);
                    });
    };
}

HostKernel prepareUpdate(const OpCall& call) {
    const IndexedRows rows(call);
    if (call.attributes.batchRank > 0 || call.input(2).bytes() != rows.rowBytes || rows.bytes() == 0) {
        return GeneralUpdate(call);
    }
    return [rows](const void* const* inputs, void* output) {
        const std::int64_t row = rows.offsetOf(inputs[1], 0);
        if (output != inputs[0]) {
            std::memcpy(output, inputs[0], static_cast<std::size_t>(rows.bytes()));
        }
        std::memmove(as<std::byte>(output) + row, inputs[2], static_cast<std::size_t>(rows.rowBytes));
    };
}

} // namespace opscope::host

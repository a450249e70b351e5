// The ops that move whole runs of elements: transpose, concat, slice and mask.

#include "kernels/host/buffers.h"
#include "kernels/host/elementwise.h"
#include "kernels/host/host_ops.h"
#include "kernels/host/split_work.h"
#include "kernels/host/strided_layout.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace opscope::host {
namespace {

/// `count` runs of `bytes` each, with the distances between their starts.
struct Runs {
    std::int64_t count;
    std::int64_t bytes;
    std::int64_t fromStride;
    std::int64_t toStride;
};

void copyRuns(const std::byte* from, std::byte* to, Runs runs) {
    visitByteCount(runs.bytes, [&](auto bytes) {
        for (std::int64_t run = 0; run < runs.count; ++run) {
            std::memcpy(to + run * runs.toStride, from + run * runs.fromStride, bytes);
        }
    });
}

/// Moves items, which are the runs that stay whole. `columns` is dense in the output and `rows` in the input, so a
/// square tile of the two uses all of each cache line that it touches.
class Transposition {
public:
    Transposition(StridedLayout layout, std::int64_t itemBytes)
        : m_itemBytes(itemBytes), m_columns(layout.takeInnermost()), m_rows(takeDenseInInput(layout, itemBytes)),
          m_planes(layout), m_bands(divideRoundingUp(m_rows.size, kTile)) {}

    void operator()(const void* const* inputs, void* output) const {
        const std::int64_t bandWork = std::min(kTile, m_rows.size) * m_columns.size * copyCost(m_itemBytes);
        splitWork(m_planes.count() * m_bands, bandWork, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t task = begin; task < end; ++task) {
                const Offsets offsets = m_planes.offsetsAt(task / m_bands);
                visitByteCount(m_itemBytes, [&](auto bytes) {
                    copyBand(as<std::byte>(inputs[0]) + offsets[kInput], as<std::byte>(output) + offsets[kOutput],
                             task % m_bands * kTile, bytes);
                });
            }
        });
    }

    static constexpr std::size_t kInput = 0;
    static constexpr std::size_t kOutput = 1;

private:
    static constexpr std::int64_t kTile = 16;

    static StridedAxis takeDenseInInput(StridedLayout& layout, std::int64_t itemBytes) {
        const auto axes = layout.axes();
        const auto dense =
            std::ranges::find(axes, itemBytes, [](const StridedAxis& axis) { return axis.strides[kInput]; });
        return layout.take(static_cast<std::size_t>(dense - axes.begin()));
    }

    template <class Bytes>
    void copyBand(const std::byte* from, std::byte* to, std::int64_t firstRow, Bytes bytes) const {
        const auto itemBytes = static_cast<std::int64_t>(bytes);
        const std::int64_t endRow = std::min(firstRow + kTile, m_rows.size);
        const std::int64_t fromStride = m_columns.strides[kInput];
        const std::int64_t toStride = m_rows.strides[kOutput];
        for (std::int64_t firstColumn = 0; firstColumn < m_columns.size; firstColumn += kTile) {
            const std::int64_t endColumn = std::min(firstColumn + kTile, m_columns.size);
            for (std::int64_t row = firstRow; row < endRow; ++row) {
                for (std::int64_t column = firstColumn; column < endColumn; ++column) {
                    std::memcpy(to + row * toStride + column * itemBytes, from + column * fromStride + row * itemBytes,
                                bytes);
                }
            }
        }
    }

    std::int64_t m_itemBytes;
    StridedAxis m_columns;
    StridedAxis m_rows;
    StridedLayout m_planes;
    std::int64_t m_bands;
};

/// Each row of the output is a run from each input in turn.
template <class Sizes>
HostKernel concatenate(const OpCall& call, Sizes runBytes) {
    const std::int64_t rows = call.output.shape.count(0, call.attributes.axis);
    for (std::size_t input = 0; input < call.inputs.size(); ++input) {
        const TensorType& type = call.input(input);
        runBytes[input] = type.shape.count(call.attributes.axis, type.rank()) * elementBytes(type.dtype);
    }
    return [rows, rowBytes = call.output.bytes() / rows, runBytes](const void* const* inputs, void* output) {
        splitWork(rows, copyCost(rowBytes), [&](std::int64_t begin, std::int64_t end) {
            std::byte* to = as<std::byte>(output) + begin * rowBytes;
            for (std::size_t input = 0; input < runBytes.size(); ++input) {
                if (const std::int64_t bytes = runBytes[input]; bytes > 0) {
                    copyRuns(as<std::byte>(inputs[input]) + begin * bytes, to, {end - begin, bytes, bytes, rowBytes});
                    to += bytes;
                }
            }
        });
    };
}

/// What slice and mask share: in each plane they keep some of the rows.
struct Selection {
    explicit Selection(const OpCall& call)
        : Selection(AxisSplit(call.input(0).shape, call.attributes.axis), call.output.shape.size(call.attributes.axis),
                    elementBytes(call.output.dtype)) {}
    Selection(const AxisSplit& split, std::int64_t kept, std::int64_t bytes)
        : planes(split.outer), rows(split.length), keptRows(kept), rowBytes(split.inner * bytes) {}

    std::int64_t planes;
    std::int64_t rows;
    std::int64_t keptRows;
    std::int64_t rowBytes;
};

void copyKeptRows(const std::byte* from, const std::uint8_t* keep, std::byte* to, Selection selection) {
    visitByteCount(selection.rowBytes, [&](auto bytes) {
        std::int64_t kept = 0;
        for (std::int64_t row = 0; row < selection.rows && kept < selection.keptRows; ++row) {
            // A short row costs less to copy and overwrite than a branch on the data does.
            if (bytes <= 16 || keep[row] != 0) {
                std::memcpy(to + kept * selection.rowBytes, from + row * selection.rowBytes, bytes);
            }
            kept += keep[row];
        }
    });
}

} // namespace

HostKernel prepareTranspose(const OpCall& call) {
    if (call.output.shape.count() == 0) {
        return doNothing();
    }
    const int rank = call.output.rank();
    std::int64_t itemBytes = elementBytes(call.output.dtype);
    StridedLayout layout;
    for (int axis = 0; axis < rank; ++axis) {
        const int inputAxis =
            call.attributes.axes[static_cast<std::size_t>(axis)]; // NOLINT(bugprone-signed-char-misuse)
        layout.append({call.output.shape.size(axis),
                       {call.input(0).shape.count(inputAxis + 1, rank) * itemBytes,
                        call.output.shape.count(axis + 1, rank) * itemBytes}});
    }
    if (layout.axes().size() <= 1) {
        return prepareCopy(call.output, call.output);
    }
    if (layout.axes().back().strides[Transposition::kInput] == itemBytes) {
        itemBytes *= layout.takeInnermost().size;
    }
    return Transposition(layout, itemBytes);
}

HostKernel prepareConcat(const OpCall& call) {
    if (call.output.shape.count() == 0) {
        return doNothing();
    }
    using Few = std::array<std::int64_t, 4>;
    return call.inputs.size() <= Few().size() ? concatenate(call, Few{})
                                              : concatenate(call, std::vector<std::int64_t>(call.inputs.size()));
}

HostKernel prepareSlice(const OpCall& call) {
    if (call.output.shape.count() == 0) {
        return doNothing();
    }
    // The output's size has already accounted for the stop.
    return [selection = Selection(call), startDType = call.input(1).dtype](const void* const* inputs, void* output) {
        const std::int64_t start = readIndex(inputs[1], startDType, 0);
        const std::int64_t first = std::clamp<std::int64_t>(start < 0 ? start + selection.rows : start, 0,
                                                            selection.rows - selection.keptRows);
        const std::int64_t keptBytes = selection.keptRows * selection.rowBytes;
        const std::int64_t planeBytes = selection.rows * selection.rowBytes;
        splitWork(selection.planes, copyCost(keptBytes), [&](std::int64_t begin, std::int64_t end) {
            copyRuns(as<std::byte>(inputs[0]) + begin * planeBytes + first * selection.rowBytes,
                     as<std::byte>(output) + begin * keptBytes, {end - begin, keptBytes, planeBytes, keptBytes});
        });
    };
}

HostKernel prepareMask(const OpCall& call) {
    if (call.output.shape.count() == 0) {
        return doNothing();
    }
    return [selection = Selection(call)](const void* const* inputs, void* output) {
        const std::int64_t planeWork = selection.rows * copyCost(selection.rowBytes);
        splitWork(selection.planes, planeWork, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t plane = begin; plane < end; ++plane) {
                copyKeptRows(as<std::byte>(inputs[0]) + plane * selection.rows * selection.rowBytes,
                             as<std::uint8_t>(inputs[1]),
                             as<std::byte>(output) + plane * selection.keptRows * selection.rowBytes, selection);
            }
        });
    };
}

} // namespace opscope::host

#include "kernels/host/buffers.h"
#include "kernels/host/host_ops.h"
#include "kernels/host/reduce_loops.h"
#include "kernels/host/split_work.h"
#include "kernels/tensor/errors.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace opscope::host {
namespace {

/// Reducing a row costs about this many additions beyond its elements.
constexpr std::int64_t kRowCost = 8;
constexpr std::int64_t kComparisonCost = 8;

HostKernel failForEmptyAxis() {
    return [](const void* const*, void*) { throw KernelError("an empty axis has no smallest or largest element"); };
}

HostKernel prepareEmptyReduce(const OpCall& call) {
    if (call.op == OpCode::Min || call.op == OpCode::Max) {
        return failForEmptyAxis();
    }
    return visitDType(call.output.dtype, [&]<class T>(T) -> HostKernel {
        const T value = call.op == OpCode::Sum ? 0 : std::numeric_limits<T>::quiet_NaN();
        return [value, count = call.output.shape.count()](const void* const*, void* output) {
            std::fill_n(as<T>(output), count, value);
        };
    });
}

HostKernel prepareRowReduce(ReduceLoops loops, const AxisSplit& split, std::int64_t bytes) {
    if (split.outer == 1) {
        return [loop = loops.rows, length = split.length](const void* const* inputs, void* output) {
            loop(inputs[0], output, 1, length);
        };
    }
    return
        [loop = loops.rows, rows = split.outer, length = split.length, bytes](const void* const* inputs, void* output) {
            splitWork(rows, length / 2 + kRowCost, [&](std::int64_t begin, std::int64_t end) {
                loop(as<std::byte>(inputs[0]) + begin * length * bytes, as<std::byte>(output) + begin * bytes,
                     end - begin, length);
            });
        };
}

HostKernel prepareColumnReduce(ReduceLoops loops, const AxisSplit& split, std::int64_t bytes) {
    const std::int64_t tiles = divideRoundingUp(split.inner, kReduceTileColumns);
    return [loop = loops.columns, split, tiles, bytes](const void* const* inputs, void* output) {
        const std::int64_t tileWork = split.length * std::min(split.inner, kReduceTileColumns);
        splitWork(split.outer * tiles, tileWork, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t task = begin; task < end; ++task) {
                const std::int64_t plane = tiles == 1 ? task : task / tiles;
                const std::int64_t column = (task - plane * tiles) * kReduceTileColumns;
                loop(as<std::byte>(inputs[0]) + (plane * split.length * split.inner + column) * bytes,
                     as<std::byte>(output) + (plane * split.inner + column) * bytes,
                     std::min(kReduceTileColumns, split.inner - column), split.length, split.inner);
            }
        });
    };
}

/// The position of the first extreme element of each line, where NaN is the most extreme.
template <class T, bool kIsMin>
class ArgReduceKernel {
public:
    ArgReduceKernel(const AxisSplit& split, DType dtype)
        : m_split(split), m_extremeOfRows(reduceLoops(kIsMin ? OpCode::Min : OpCode::Max, dtype).rows) {}

    void operator()(const void* const* inputs, void* output) const {
        splitWork(m_split.lineCount(), m_split.length * kComparisonCost, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t line = begin; line < end; ++line) {
                const T* x = as<T>(inputs[0]) + m_split.lineStart(line);
                const bool isLongRow = m_split.inner == 1 && m_split.length > kBlock;
                as<std::int32_t>(output)[line] =
                    static_cast<std::int32_t>(isLongRow ? searchBlocks(x) : search(x, m_split.length, m_split.inner));
            }
        });
    }

private:
    static constexpr std::int64_t kBlock = 128;

    static bool beats(T value, T best) { return std::isnan(value) || (kIsMin ? value < best : value > best); }

    static std::int64_t search(const T* x, std::int64_t length, std::int64_t stride) {
        std::int64_t position = 0;
        T best = x[0];
        for (std::int64_t i = 0; i < length; ++i) {
            const T value = x[i * stride];
            if (std::isnan(value)) {
                return i;
            }
            const bool isBetter = kIsMin ? value < best : value > best;
            position = isBetter ? i : position;
            best = isBetter ? value : best;
        }
        return position;
    }

    /// Finds the winning block with vector instructions, and searches only that one.
    std::int64_t searchBlocks(const T* x) const {
        std::int64_t bestStart = 0;
        T best = x[0];
        for (std::int64_t start = 0; start < m_split.length && !std::isnan(best); start += kBlock) {
            T extreme{};
            m_extremeOfRows(x + start, &extreme, 1, std::min(kBlock, m_split.length - start));
            if (beats(extreme, best)) {
                best = extreme;
                bestStart = start;
            }
        }
        return bestStart + search(x + bestStart, std::min(kBlock, m_split.length - bestStart), 1);
    }

    AxisSplit m_split;
    decltype(ReduceLoops::rows) m_extremeOfRows;
};

} // namespace

HostKernel prepareReduce(const OpCall& call) {
    const TensorType& x = call.input(0);
    const AxisSplit split(x.shape, call.attributes.axis, call.attributes.axisCount);
    if (split.lineCount() == 0) {
        return doNothing();
    }
    if (split.length == 0) {
        return prepareEmptyReduce(call);
    }
    const ReduceLoops loops = reduceLoops(call.op, x.dtype);
    return split.inner == 1 ? prepareRowReduce(loops, split, elementBytes(x.dtype))
                            : prepareColumnReduce(loops, split, elementBytes(x.dtype));
}

HostKernel prepareArgReduce(const OpCall& call) {
    const TensorType& x = call.input(0);
    const AxisSplit split(x.shape, call.attributes.axis);
    if (split.lineCount() == 0) {
        return doNothing();
    }
    if (split.length == 0) {
        return failForEmptyAxis();
    }
    return visitDType(x.dtype, [&]<class T>(T) -> HostKernel {
        if (call.op == OpCode::ArgMin) {
            return ArgReduceKernel<T, true>(split, x.dtype);
        }
        return ArgReduceKernel<T, false>(split, x.dtype);
    });
}

} // namespace opscope::host

// cumsum and sort.

#include "kernels/host/buffers.h"
#include "kernels/host/host_ops.h"
#include "kernels/host/split_work.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace opscope::host {
namespace {

constexpr std::int64_t kCumSumCost = 8;
constexpr std::int64_t kSortCost = 32;
constexpr std::int64_t kCumSumTileColumns = 256;

/// A float32 total would stop growing at 2^24 times its terms.
template <class T>
using RunningTotal = std::conditional_t<std::is_floating_point_v<T>, double, T>;

template <class T>
void cumSumRow(const T* x, T* output, std::int64_t length) {
    RunningTotal<T> total = x[0];
    output[0] = x[0];
    for (std::int64_t i = 1; i < length; ++i) {
        total += x[i];
        output[i] = static_cast<T>(total);
    }
}

template <class T>
void cumSumColumns(const T* x, T* output, std::int64_t columns, const AxisSplit& split) {
    std::array<RunningTotal<T>, kCumSumTileColumns> tile;
    RunningTotal<T>* totals = tile.data();
    for (std::int64_t column = 0; column < columns; ++column) {
        totals[column] = output[column] = x[column];
    }
    for (std::int64_t start = split.inner; start < split.length * split.inner; start += split.inner) {
#pragma omp simd
        for (std::int64_t column = 0; column < columns; ++column) {
            totals[column] += x[start + column];
            output[start + column] = static_cast<T>(totals[column]);
        }
    }
}

template <class T>
void cumSum(const T* x, T* output, const AxisSplit& split) {
    const std::int64_t tiles = divideRoundingUp(split.inner, kCumSumTileColumns);
    const std::int64_t tileWork = split.length * std::min(split.inner, kCumSumTileColumns) * kCumSumCost;
    splitWork(split.outer * tiles, tileWork, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t task = begin; task < end; ++task) {
            if (split.inner == 1) {
                cumSumRow(x + task * split.length, output + task * split.length, split.length);
            } else {
                const std::int64_t column = task % tiles * kCumSumTileColumns;
                const std::int64_t start = (task / tiles * split.length * split.inner) + column;
                cumSumColumns(x + start, output + start, std::min(kCumSumTileColumns, split.inner - column), split);
            }
        }
    });
}

/// Elements are sorted as integers in the same order, as Highway's sort mishandles NaN and infinity.
template <class T>
using SortKey = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

/// The bits of negative floats run backwards. This turns them round, and is its own inverse.
template <class Key>
Key mirrorNegatives(Key bits) {
    return bits < 0 ? bits ^ std::numeric_limits<Key>::max() : bits;
}

template <class T>
SortKey<T> toKey(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        return mirrorNegatives(std::bit_cast<SortKey<T>>(std::isnan(value) ? std::abs(value) : value));
    } else {
        return value;
    }
}

template <class T>
T fromKey(SortKey<T> key) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::bit_cast<T>(mirrorNegatives(key));
    } else {
        return static_cast<T>(key);
    }
}

/// Quadratic, but with no branch on the data to mispredict.
template <class Key>
void sortByInsertion(std::span<Key> keys) {
    for (std::size_t sorted = 1; sorted < keys.size(); ++sorted) {
        const Key inserted = keys[sorted];
        for (std::size_t i = sorted; i > 0; --i) {
            keys[i] = std::max(keys[i - 1], std::min(keys[i], inserted));
        }
        keys[0] = std::min(keys[0], inserted);
    }
}

template <class Key>
void sortKeys(std::span<Key> keys) {
    constexpr std::size_t kFewestForVectors = 24;
    if (keys.size() < kFewestForVectors) {
        sortByInsertion(keys);
    } else {
        thread_local const hwy::Sorter sorter;
        sorter(keys.data(), keys.size(), hwy::SortAscending());
    }
}

template <class T>
void sortLines(const T* x, T* output, const AxisSplit& split) {
    splitWork(split.lineCount(), split.length * kSortCost, [&](std::int64_t begin, std::int64_t end) {
        const auto length = static_cast<std::size_t>(split.length);
        std::array<SortKey<T>, 256> shortLine;
        // Each thread keeps its longest, so that a plan's steady state allocates nothing.
        thread_local std::vector<SortKey<T>> longLine;
        if (length > std::max(shortLine.size(), longLine.size())) {
            longLine.resize(length);
        }
        SortKey<T>* keys = length <= shortLine.size() ? shortLine.data() : longLine.data();
        for (std::int64_t line = begin; line < end; ++line) {
            const std::int64_t start = split.lineStart(line);
            for (std::int64_t i = 0; i < split.length; ++i) {
                keys[i] = toKey(x[start + i * split.inner]);
            }
            sortKeys(std::span(keys, length));
            for (std::int64_t i = 0; i < split.length; ++i) {
                output[start + i * split.inner] = fromKey<T>(keys[i]);
            }
        }
    });
}

template <class T>
HostKernel prepareAlongAxis(const OpCall& call, void (*run)(const T*, T*, const AxisSplit&)) {
    if (call.output.shape.count() == 0) {
        return doNothing();
    }
    return [run, split = AxisSplit(call.output.shape, call.attributes.axis)](const void* const* inputs, void* output) {
        run(as<T>(inputs[0]), as<T>(output), split);
    };
}

} // namespace

HostKernel prepareCumSum(const OpCall& call) {
    return visitDType(call.output.dtype, [&]<class T>(T) { return prepareAlongAxis<T>(call, cumSum<T>); });
}

HostKernel prepareSort(const OpCall& call) {
    return visitDType(call.output.dtype, [&]<class T>(T) { return prepareAlongAxis<T>(call, sortLines<T>); });
}

} // namespace opscope::host

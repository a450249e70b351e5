#pragma once

#include "kernels/ir/graph.h"

#include <optional>

/// How a chain of ops on the host lays its rows out, so that they fill vectors.
namespace opscope::codegen {

/// Of the axis that numbers the rows of a tile. Its size is the most rows that a tile has; the last may have fewer.
inline constexpr Symbol kTileSymbol{-2};

/// Whether the shape has no more elements than it says at any point of a sweep.
bool isBounded(const Shape& shape);

/// A Fused node whose body takes a tile of rows at a time, with a table of its own values.
struct TiledKernel {
    Node fused;
    ValueTable values;
    std::int64_t rows = 0;
};

/// Each reduction of a narrow row waits for the one before it, and leaves vector lanes empty. Over a tile, each op is a
/// loop of independent rows instead. Empty unless the node is a chain with such a reduction.
std::optional<TiledKernel> tileRows(const Node& fused, const ValueTable& values);

/// True of a small table of points, such as [256, 3], whose short rows a chain reduces. By columns, vectors run along
/// it.
bool isBestReadByColumn(ValueId capture, const Node& fused, const ValueTable& values);

} // namespace opscope::codegen

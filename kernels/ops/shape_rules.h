#pragma once

#include "kernels/ops/op_table.h"

namespace opscope {

/// NumPy's broadcasting, of sizes that may be unknown. Throws ShapeError.
Shape broadcastShapes(const Shape& a, const Shape& b);

/// Throws ShapeError for a shape so large that its size in bytes could overflow.
void checkElementCount(const Shape& shape);

/// The number of rows in `x[start:stop]`, clamped as in Python.
std::int64_t sliceLength(std::int64_t size, std::int64_t start, std::int64_t stop);

/// The `infer` column of the op table. The same rules check a workload, with symbolic sizes, and a running op.
namespace rules {

using Rule = TensorType(const OpDef&, const OpAttributes&, OperandTypes);

Rule pointwise, where, cast, source;
Rule reduce, argReduce, alongAxis;
Rule matmul, conv2d;
Rule reshape, transpose, concat, gather, update, length, mask, unchanged;
/// These two take their size from `attributes.shape` where that has one axis; otherwise it depends on data.
Rule slice, arange;
Rule insertAxes, mergeBatch, splitBatch, expand, batchShape;

} // namespace rules
} // namespace opscope

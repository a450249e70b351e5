#include "kernels/ops/shape_rules.h"

#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <optional>

namespace opscope {
namespace {

constexpr std::int64_t kMostElements = std::int64_t{1} << 52;

/// Two sizes that have to be equal, as the better known of them.
std::optional<Dim> unify(Dim a, Dim b) {
    if (a.isKnown() && b.isKnown() && a.size != b.size) {
        return std::nullopt;
    }
    return a.isKnown() ? a : b;
}

std::optional<Dim> broadcastDims(Dim a, Dim b) {
    if (sameSize(a, b)) {
        return a.isConstant() && a.size == 1 ? b : a;
    }
    if (a.size == 1 || b.size == 1) {
        return a.size == 1 ? b : a;
    }
    return a.isKnown() || b.isKnown() ? unify(a, b) : Dim::unknown();
}

void broadcastInto(Shape& shape, const Shape& other) {
    if (other.rank() > 0) {
        shape = broadcastShapes(shape, other);
    }
}

Shape commonBatch(const OpAttributes& attributes, OperandTypes inputs) {
    Shape batch;
    for (const TensorType* input : inputs) {
        broadcastInto(batch, input->shape.axes(0, attributes.batchRank));
    }
    return batch;
}

void requireRows(const OpDef& op, const TensorType& x, int axis) {
    if (x.rank() <= axis) {
        throw OperandError(
            fmt::format("{} needs a tensor with at least one axis, but found the scalar {}", op.name, describe(x)));
    }
}

void requireScalar(const OpDef& op, OperandTypes inputs, std::size_t index, int batchRank = 0) {
    if (inputs[index]->rank() != batchRank) {
        throw OperandError(fmt::format("{} needs a scalar for {}, but found {}", op.name, op.input(index).name,
                                       describe(*inputs[index])));
    }
}

void requireElements(const OpDef& op, const TensorType& x, int first, int count) {
    for (int axis = first; axis < first + count; ++axis) {
        if (x.shape.size(axis) == 0) {
            throw ShapeError(
                fmt::format("{} of nothing has no value, and {} is empty along axis {}", op.name, describe(x), axis));
        }
    }
}

Dim givenSize(const OpAttributes& attributes) {
    return attributes.shape.rank() == 1 ? attributes.shape[0] : Dim::unknown();
}

Dim convolvedSize(Dim image, Dim window, const OpAttributes& attributes) {
    if (!image.isKnown() || !window.isKnown()) {
        return Dim::unknown();
    }
    const std::int64_t positions = attributes.samePadding ? image.size : image.size - window.size + 1;
    if (positions < 0 || window.size == 0) {
        throw ShapeError(fmt::format("conv2d's window of {} does not fit an image of {}; use a window from 1 to the "
                                     "image's size, or padding \"same\"",
                                     window.size, image.size));
    }
    return {positions == 0 ? 0 : (positions - 1) / attributes.stride + 1, (image + window).symbol};
}

} // namespace

Shape broadcastShapes(const Shape& a, const Shape& b) {
    const bool aIsLonger = a.rank() >= b.rank();
    const Shape& shorter = aIsLonger ? b : a;
    Shape result = aIsLonger ? a : b;
    const int offset = result.rank() - shorter.rank();
    for (int axis = 0; axis < shorter.rank(); ++axis) {
        const std::optional<Dim> dim = broadcastDims(result[offset + axis], shorter[axis]);
        if (!dim) {
            throw ShapeError(fmt::format("the shapes {} and {} do not broadcast: counted from the end, their sizes "
                                         "must be equal or 1; use reshape, or keepdims on a reduction",
                                         describe(a), describe(b)));
        }
        result[offset + axis] = *dim;
    }
    return result;
}

void checkElementCount(const Shape& shape) {
    std::int64_t total = 1;
    for (const Dim dim : shape) {
        if (__builtin_mul_overflow(total, std::max<std::int64_t>(dim.size, 1), &total) || total > kMostElements) {
            throw ShapeError(fmt::format("a tensor of shape {} has too many elements", describe(shape)));
        }
    }
}

std::int64_t sliceLength(std::int64_t size, std::int64_t start, std::int64_t stop) {
    const auto clamp = [size](std::int64_t bound) {
        return std::clamp<std::int64_t>(bound < 0 ? bound + size : bound, 0, size);
    };
    return std::max<std::int64_t>(clamp(stop) - clamp(start), 0);
}

namespace rules {

TensorType pointwise(const OpDef& op, const OpAttributes& /*attributes*/, OperandTypes inputs) {
    TensorType result = *inputs[0];
    for (const TensorType* input : inputs.subspan(1)) {
        broadcastInto(result.shape, input->shape);
    }
    if (op.givesBool) {
        result.dtype = DType::Bool;
    }
    return result;
}

TensorType where(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    return {inputs[1]->dtype, pointwise(op, attributes, inputs).shape};
}

TensorType cast(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes inputs) {
    return {attributes.dtype, inputs[0]->shape};
}

TensorType source(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes /*inputs*/) {
    return {attributes.dtype, attributes.shape};
}

TensorType reduce(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    const TensorType& x = *inputs[0];
    if (op.code == OpCode::Min || op.code == OpCode::Max) {
        requireElements(op, x, attributes.axis, attributes.axisCount);
    }
    TensorType result{x.dtype, {}};
    for (int axis = 0; axis < x.rank(); ++axis) {
        if (axis < attributes.axis || axis >= attributes.axis + attributes.axisCount) {
            result.shape.append(x.shape[axis]);
        } else if (attributes.keepDims) {
            result.shape.append(Dim{1});
        }
    }
    return result;
}

TensorType argReduce(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    requireElements(op, *inputs[0], attributes.axis, 1);
    return {DType::Int32, reduce(op, attributes, inputs).shape};
}

TensorType alongAxis(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    requireRows(op, *inputs[0], attributes.axis);
    return *inputs[0];
}

TensorType matmul(const OpDef& /*op*/, const OpAttributes& /*attributes*/, OperandTypes inputs) {
    const Shape& a = inputs[0]->shape;
    const Shape& b = inputs[1]->shape;
    if (a.rank() == 0 || b.rank() == 0) {
        throw OperandError(
            fmt::format("matmul takes no scalar, but found {} and {}; use * to scale", describe(a), describe(b)));
    }
    if (!unify(a[a.rank() - 1], b[std::max(b.rank() - 2, 0)])) {
        throw ShapeError(fmt::format("matmul needs as many columns in a as rows in b, but found {} and {}; transpose "
                                     "or reshape one of them",
                                     describe(a), describe(b)));
    }
    Shape shape = broadcastShapes(a.axes(0, a.rank() - 2), b.axes(0, b.rank() - 2));
    if (a.rank() > 1) {
        shape.append(a[a.rank() - 2]);
    }
    if (b.rank() > 1) {
        shape.append(b[b.rank() - 1]);
    }
    return {inputs[0]->dtype, shape};
}

TensorType conv2d(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes inputs) {
    const Shape& x = inputs[0]->shape;
    const Shape& w = inputs[1]->shape;
    const int imageRank = x.rank() - attributes.batchRank;
    if (imageRank < 3 || imageRank > 4 || w.rank() != 4) {
        throw OperandError(fmt::format("conv2d takes x as [H, W, C] or [N, H, W, C] and w as [h, w, C, F], but found "
                                       "{} and {}",
                                       describe(x), describe(w)));
    }
    const int height = x.rank() - 3;
    if (!unify(x[height + 2], w[2])) {
        throw ShapeError(fmt::format("conv2d needs the channels of x {} on axis 2 of w {}", describe(x), describe(w)));
    }
    Shape shape = x.axes(0, height);
    shape.append(convolvedSize(x[height], w[0], attributes));
    shape.append(convolvedSize(x[height + 1], w[1], attributes));
    return {inputs[0]->dtype, shape.append(w[3])};
}

TensorType reshape(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes inputs) {
    const Shape slice = inputs[0]->shape.from(attributes.batchRank);
    const Dim have = slice.product();
    const bool infers = attributes.inferredAxis >= 0;
    Shape shape = attributes.shape;
    if (infers) {
        shape[attributes.inferredAxis] = Dim{1};
    }
    const Dim given = shape.product();
    const bool fits =
        infers ? given.size != 0 && (!have.isKnown() || have.size % given.size == 0) : unify(have, given).has_value();
    if (!fits) {
        throw ShapeError(fmt::format("cannot reshape {} to {}{}: the number of elements must stay the same",
                                     describe(slice), describe(shape), infers ? " times a whole number" : ""));
    }
    if (infers) {
        const Dim quotient = have.isKnown() ? Dim{have.size / given.size, (have + given).symbol} : Dim::unknown();
        shape[attributes.inferredAxis] = given.size == 1 && given.isConstant() ? have : quotient;
    }
    return {inputs[0]->dtype, inputs[0]->shape.axes(0, attributes.batchRank).append(shape)};
}

TensorType transpose(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes inputs) {
    TensorType result = *inputs[0];
    for (int axis = 0; axis < result.rank(); ++axis) {
        result.shape[axis] = inputs[0]->shape[attributes.axes[static_cast<std::size_t>(axis)]];
    }
    return result;
}

TensorType concat(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes inputs) {
    TensorType result = *inputs[0];
    for (const TensorType* input : inputs.subspan(1)) {
        if (input->rank() != result.rank()) {
            throw OperandError(fmt::format("concat needs one rank, but found {} and {}; use reshape",
                                           describe(*inputs[0]), describe(*input)));
        }
        for (int axis = 0; axis < result.rank(); ++axis) {
            const std::optional<Dim> dim = axis == attributes.axis ? result.shape[axis] + input->shape[axis]
                                                                   : unify(result.shape[axis], input->shape[axis]);
            if (!dim) {
                throw ShapeError(fmt::format("concat needs equal sizes on all axes but {}, but found {} and {}",
                                             attributes.axis, describe(*inputs[0]), describe(*input)));
            }
            result.shape[axis] = *dim;
        }
    }
    return result;
}

TensorType gather(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    const int batchRank = attributes.batchRank;
    requireRows(op, *inputs[0], batchRank);
    Shape shape = commonBatch(attributes, inputs);
    shape.append(inputs[1]->shape.from(batchRank)).append(inputs[0]->shape.from(batchRank + 1));
    return {inputs[0]->dtype, shape};
}

TensorType update(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    const int batchRank = attributes.batchRank;
    requireRows(op, *inputs[0], batchRank);
    requireScalar(op, inputs, 1, batchRank);
    const Shape row = inputs[0]->shape.from(batchRank + 1);
    const Shape value = inputs[2]->shape.from(batchRank);
    const int offset = row.rank() - value.rank();
    bool fits = offset >= 0;
    for (int axis = 0; fits && axis < value.rank(); ++axis) {
        fits = value.size(axis) == 1 || unify(value[axis], row[offset + axis]);
    }
    if (!fits) {
        throw ShapeError(
            fmt::format("update needs v to broadcast to a row of x, {}, but found {}", describe(row), describe(value)));
    }
    return {inputs[0]->dtype, commonBatch(attributes, inputs).append(inputs[0]->shape.from(batchRank))};
}

TensorType length(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    requireRows(op, *inputs[0], attributes.axis);
    if (inputs[0]->shape.size(attributes.axis) > std::numeric_limits<std::int32_t>::max()) {
        throw ShapeError(fmt::format("the length of {} does not fit the int32 that len gives", describe(*inputs[0])));
    }
    return {DType::Int32, {}};
}

TensorType mask(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    TensorType result = *inputs[0];
    requireRows(op, result, attributes.axis);
    const Shape& keep = inputs[1]->shape;
    if (keep.rank() != 1 || !unify(keep[0], result.shape[attributes.axis])) {
        throw ShapeError(fmt::format("mask needs keep to be a vector with one value for each row of {}, but found {}",
                                     describe(result), describe(keep)));
    }
    result.shape[attributes.axis] = Dim::unknown();
    return result;
}

TensorType unchanged(const OpDef& /*op*/, const OpAttributes& /*attributes*/, OperandTypes inputs) {
    return *inputs[0];
}

TensorType slice(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    TensorType result = *inputs[0];
    requireRows(op, result, attributes.axis);
    requireScalar(op, inputs, 1);
    requireScalar(op, inputs, 2);
    result.shape[attributes.axis] = givenSize(attributes);
    return result;
}

TensorType arange(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs) {
    requireScalar(op, inputs, 0);
    return {inputs[0]->dtype, Shape().append(givenSize(attributes))};
}

TensorType insertAxes(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes inputs) {
    Shape shape = inputs[0]->shape.axes(0, attributes.axis);
    for (int added = 0; added < attributes.axisCount; ++added) {
        shape.append(Dim{1});
    }
    return {inputs[0]->dtype, shape.append(inputs[0]->shape.from(attributes.axis))};
}

TensorType mergeBatch(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes inputs) {
    const Shape& x = inputs[0]->shape;
    const int last = attributes.axis + attributes.axisCount;
    Shape shape = x.axes(0, attributes.axis).append(x.axes(attributes.axis, last).product());
    return {inputs[0]->dtype, shape.append(x.from(last))};
}

TensorType splitBatch(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes inputs) {
    return {inputs[0]->dtype, inputs[1]->shape.axes(0, attributes.batchRank).append(inputs[0]->shape.from(1))};
}

TensorType expand(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes inputs) {
    return {inputs[0]->dtype, commonBatch(attributes, inputs).append(inputs[0]->shape.from(attributes.batchRank))};
}

TensorType batchShape(const OpDef& /*op*/, const OpAttributes& attributes, OperandTypes inputs) {
    return {DType::Bool, inputs[0]->shape.axes(0, attributes.batchRank).append(Dim{0})};
}

} // namespace rules
} // namespace opscope

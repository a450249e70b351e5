// One recipe for each family of tensor ops. A recipe finds operands that are valid at every point of the sweep.

#include "tests/properties/draft.h"

#include <algorithm>
#include <numeric>

namespace opscope::test {
namespace {

using enum DTypeClass;

/// Brings a rounded result of a magnitude up to 25 back to a whole number. The offset keeps exact results, and
/// fractions with small denominators, away from the steps.
Value quantized(Draft& draft, const Value& value) {
    return draft.expr({value.dtype, value.sizes}, "floor({} * 4 + 0.3183)", value.name);
}

Value nonZero(Draft& draft, const Value& value) {
    return draft.expr({value.dtype, value.sizes, std::max<std::int64_t>(value.magnitude, 3)}, "where({0} == 0, 3, {0})",
                      value.name);
}

bool hasRows(const Value& value) {
    return value.sizes.front().least > 0;
}

bool hasElements(const Value& value) {
    return std::ranges::all_of(value.sizes, [](const Size& size) { return size.least > 0; });
}

bool hasParamSizes(const Value& value) {
    return areFromParams(value.sizes);
}

/// The `axis` attribute, counted from either end.
std::pair<std::string, JsonValue> axisAttribute(Draft& draft, std::size_t axis, const Value& x) {
    return {"axis", static_cast<std::int64_t>(axis) - (draft.chance(40) ? std::ssize(x.sizes) : 0)};
}

Size combined(Draft& draft, const Size& a, char sign, const Size& b) {
    const std::int64_t least = sign == '+' ? a.least + b.least : a.least * b.least;
    const std::int64_t most = sign == '+' ? a.most + b.most : a.most * b.most;
    if (!a.isFromParams() || !b.isFromParams()) {
        return draft.dataSize(least, most);
    }
    return least == most ? Size::fixed(most) : Size{fmt::format("({} {} {})", a.name, sign, b.name), least, most};
}

/// Two operands in either order, of which one has the sizes of `x` and the other may be a literal.
JsonList withPartner(Draft& draft, const Value& x, std::int64_t* magnitude = nullptr) {
    JsonList inputs{x.name, draft.literal(x.dtype)};
    std::int64_t partnerMagnitude = 4;
    if (draft.chance(70)) {
        const Value partner = draft.operandFor(x.dtype, x.sizes);
        inputs[1] = partner.name;
        partnerMagnitude = partner.magnitude;
    }
    if (magnitude != nullptr) {
        *magnitude = partnerMagnitude;
    }
    if (draft.chance(40)) {
        std::swap(inputs[0], inputs[1]);
    }
    return inputs;
}

Value unary(Draft& draft) {
    if (draft.chance(20)) {
        const Value x = draft.any(Float);
        return draft.node("floor", {draft.expr(x, "{} * 0.5", x.name).name}, {}, x);
    }
    const Value x = draft.any(Numeric);
    return draft.node(draft.oneOf({"neg", "abs", "relu"}), {x.name}, {}, x);
}

Value transcendental(Draft& draft) {
    const std::string op = draft.oneOf({"sqrt", "exp", "log", "sin", "cos", "tanh", "sigmoid"});
    Value x = draft.limited(draft.any(Float), op == "exp" ? 3 : 20);
    // The root of a negative number is where NaN comes from.
    if (op == "log" || (op == "sqrt" && draft.chance(50))) {
        x = draft.expr(x, "abs({}) + 1", x.name);
    }
    return quantized(draft, draft.node(op, {x.name}, {}, x));
}

Value arithmetic(Draft& draft) {
    const std::string op = draft.oneOf({"add", "sub", "mul", "minimum", "maximum"});
    const Value x = draft.any(Numeric);
    std::int64_t other = 0;
    JsonList inputs = withPartner(draft, x, &other);
    return draft.node(op, std::move(inputs), {},
                      {x.dtype, x.sizes, op == "mul" ? x.magnitude * other : x.magnitude + other});
}

Value outerProduct(Draft& draft) {
    const Value x = draft.any(Numeric, 0, [](const Value& v) { return hasParamSizes(v) && v.sizes.size() < 3; });
    const Value row = draft.withSizes(x.dtype, draft.randomSizes(1));
    const Value column =
        draft.node("reshape", {x.name}, {{"shape", draft.spell(joined(x.sizes, {Size::fixed(1)}))}}, {});
    return draft.expr({x.dtype, joined(x.sizes, row.sizes), x.magnitude * row.magnitude}, "{} * {}", column.name,
                      row.name);
}

Value division(Draft& draft) {
    const std::string op = draft.oneOf({"div", "floordiv", "mod"});
    const Value x = op == "div" ? draft.limited(draft.any(Float), 20) : draft.any(Numeric);
    const JsonValue divisor = draft.chance(30) ? draft.oneOf<JsonValue>({std::int64_t{-2}, std::string("count")})
                                               : nonZero(draft, draft.operandFor(x.dtype, x.sizes)).name;
    const Value result = draft.node(op, {x.name, divisor}, {}, {x.dtype, x.sizes});
    return op == "div" ? quantized(draft, result) : result;
}

Value power(Draft& draft) {
    const Value x = draft.limited(draft.any(Numeric), 9);
    const JsonValue exponent = draft.chance(60)
                                   ? draft.oneOf<JsonValue>({std::int64_t{2}, std::string("count")})
                                   : draft.expr({}, "{} % 4", draft.operandFor(x.dtype, x.sizes).name).name;
    return draft.node("pow", {x.name, exponent}, {}, {x.dtype, x.sizes, 729});
}

Value overflow(Draft& draft) {
    const Value x = draft.any(Integer);
    return draft.expr({x.dtype, x.sizes, 23}, "({} * {} + 12345) % 23", x.name,
                      x.dtype == DType::Int32 ? 1103515245 : 6364136223846793005);
}

Value comparison(Draft& draft) {
    const Value x = draft.any(Any);
    return draft.node(draft.oneOf({"lt", "le", "gt", "ge", "eq", "ne"}), withPartner(draft, x), {},
                      {DType::Bool, x.sizes, 1});
}

Value logic(Draft& draft) {
    const Value x = draft.any(Bool);
    return draft.chance(33) ? draft.node("not", {x.name}, {}, x)
                            : draft.node(draft.oneOf({"and", "or"}), withPartner(draft, x), {}, x);
}

Value where(Draft& draft) {
    const Value x = draft.any(Any);
    JsonList inputs = withPartner(draft, x);
    inputs.insert(inputs.begin(), draft.operandFor(DType::Bool, x.sizes).name);
    return draft.node("where", std::move(inputs), {}, {x.dtype, x.sizes});
}

Value cast(Draft& draft) {
    const Value x = draft.any(Any);
    const DType dtype = draft.randomDType();
    return draft.node("cast", {x.name}, {{"dtype", std::string(dtypeName(dtype))}},
                      {dtype, x.sizes, std::max<std::int64_t>(x.magnitude, 1)});
}

Value reduction(Draft& draft) {
    const std::string op = draft.oneOf({"sum", "sum", "mean", "std", "min", "max"});
    const bool rounds = op == "mean" || op == "std";
    const Value x =
        rounds ? draft.limited(draft.any(Float), 6) : draft.any(Numeric, 0, op == "sum" ? ValueFilter() : hasElements);
    const bool keepsAxes = draft.chance(40);
    JsonObject attributes{{"keepdims", keepsAxes}};
    Sizes sizes(keepsAxes ? x.sizes.size() : 0, Size::fixed(1));
    if (!x.sizes.empty() && draft.chance(70)) {
        const std::size_t axis = draft.indexBelow(x.sizes.size());
        attributes.push_back(axisAttribute(draft, axis, x));
        sizes = x.sizes;
        sizes[axis] = Size::fixed(1);
        sizes = keepsAxes ? sizes : withoutAxis(sizes, axis);
    }
    const Value result =
        draft.node(op, {x.name}, attributes, {x.dtype, sizes, x.magnitude * (op == "sum" ? mostElements(x.sizes) : 1)});
    return rounds ? quantized(draft, result) : result;
}

Value alongAxis(Draft& draft) {
    const std::string op = draft.style().isFusible || draft.chance(30) ? draft.oneOf({"argmin", "argmax"})
                                                                       : draft.oneOf({"cumsum", "sort"});
    const bool givesIndices = op.starts_with("arg");
    const Value x = draft.any(op == "cumsum" ? Numeric : Any, 1, givesIndices ? hasElements : ValueFilter());
    const std::size_t axis = draft.indexBelow(x.sizes.size());
    const std::int64_t length = std::max<std::int64_t>(x.sizes[axis].most, 1);
    const ValueType type = givesIndices ? ValueType{DType::Int32, withoutAxis(x.sizes, axis), length}
                                        : ValueType{x.dtype, x.sizes, x.magnitude * (op == "sort" ? 1 : length)};
    return draft.node(op, {x.name}, {axisAttribute(draft, axis, x)}, type);
}

Value matmul(Draft& draft) {
    const Value a = draft.any(Float, 1, [](const Value& v) {
        return v.sizes.back().most <= 600 && (v.sizes.back().isFromParams() || v.sizes.size() == 1);
    });
    const Size& depth = a.sizes.back();
    Sizes sizes = withoutAxis(a.sizes, a.sizes.size() - 1);
    Sizes right{depth};
    if (depth.isFromParams() && draft.chance(70)) {
        right.push_back(draft.randomSize());
        sizes.push_back(right.back());
        if (a.sizes.size() <= 2 && draft.chance(25)) {
            right = joined({Size::fixed(2)}, right);
            sizes = joined({Size::fixed(2)}, sizes);
        } else if (a.sizes.size() == 3 && a.sizes[0].isFromParams() && draft.chance(50)) {
            right = joined({a.sizes[0]}, right);
        }
    }
    const Value b = depth.isFromParams() ? draft.withSizes(a.dtype, right) : draft.like(a);
    return draft.node("matmul", {a.name, b.name}, {}, {a.dtype, sizes, a.magnitude * b.magnitude * depth.most});
}

Value conv2d(Draft& draft) {
    const DType dtype = draft.randomDType(Float);
    const std::int64_t stride = draft.between(1, 2);
    const bool same = draft.chance(50);
    const Size channels = Size::fixed(draft.between(1, 2));
    Sizes image = draft.randomSizes(draft.between(0, 1));
    Sizes result = image;
    Sizes filters;
    for (int axis = 0; axis < 2; ++axis) {
        image.push_back(Size::fixed(draft.between(3, 4)));
        filters.push_back(Size::fixed(draft.between(1, 3)));
        result.push_back(Size::fixed(((image.back().most - (same ? 1 : filters.back().most)) / stride) + 1));
    }
    result.push_back(Size::fixed(draft.between(1, 3)));
    const Value x = draft.withSizes(dtype, joined(image, {channels}));
    const Value w = draft.withSizes(dtype, joined(filters, {channels, result.back()}));
    return draft.node("conv2d", {x.name, w.name},
                      {{"stride", stride}, {"padding", std::string(same ? "same" : "valid")}},
                      {dtype, result, x.magnitude * w.magnitude * 18});
}

Value reshape(Draft& draft) {
    const Value x = draft.any(Any);
    Sizes sizes = x.sizes;
    JsonList shape{std::int64_t{-1}};
    if (hasParamSizes(x) && draft.chance(65)) {
        std::ranges::reverse(sizes);
        sizes.insert(sizes.begin() + draft.between(0, static_cast<int>(sizes.size())), draft.indexBelow(2),
                     Size::fixed(1));
        shape = draft.spell(sizes);
        if (!sizes.empty() && hasElements(x) && draft.chance(40)) {
            shape[draft.indexBelow(shape.size())] = std::int64_t{-1};
        }
    } else {
        sizes = {std::accumulate(sizes.begin(), sizes.end(), Size::fixed(1),
                                 [&](const Size& a, const Size& b) { return combined(draft, a, '*', b); })};
    }
    return draft.node("reshape", {x.name}, {{"shape", shape}}, {x.dtype, sizes, x.magnitude});
}

Value transpose(Draft& draft) {
    const Value x = draft.any(Any, 1);
    JsonList axes;
    Sizes sizes;
    for (std::size_t axis = 0; axis < x.sizes.size(); ++axis) {
        const int place = draft.between(0, static_cast<int>(axis));
        axes.insert(axes.begin() + place, static_cast<std::int64_t>(axis));
        sizes.insert(sizes.begin() + place, x.sizes[axis]);
    }
    return draft.node("transpose", {x.name}, {{"axes", axes}}, {x.dtype, sizes, x.magnitude});
}

Value concat(Draft& draft) {
    const Value x = draft.any(Any, 1);
    const std::size_t axis = draft.indexBelow(x.sizes.size());
    Values parts{x};
    Sizes sizes = x.sizes;
    for (int more = draft.between(1, 2); more > 0; --more) {
        Sizes own = x.sizes;
        own[axis] = draft.randomSize();
        const Value part = areFromParams(own) && draft.chance(70) ? draft.withSizes(x.dtype, own) : draft.like(x);
        parts.insert(draft.chance(50) ? parts.begin() : parts.end(), part);
        sizes[axis] = combined(draft, sizes[axis], '+', part.sizes[axis]);
    }
    return draft.node("concat", namesOf(parts), {axisAttribute(draft, axis, x)}, {x.dtype, sizes});
}

/// Indices of rows of `x`, counted from either end.
Value indicesInto(Draft& draft, const Value& x, const Value& numbers) {
    const std::string length = fmt::format("cast(len({}), dtype={})", x.name, dtypeName(numbers.dtype));
    return draft.expr(numbers, "{0} % (2 * {1}) - {1}", numbers.name, length);
}

JsonValue oneIndexInto(Draft& draft, const Value& x) {
    return draft.chance(30) ? JsonValue(std::int64_t{draft.between(-1, 0)})
                            : indicesInto(draft, x, draft.operandFor(draft.randomDType(Integer), {})).name;
}

Value gather(Draft& draft) {
    const Value x = draft.any(Any, 1, hasRows);
    const Sizes row = withoutAxis(x.sizes, 0);
    if (draft.chance(50)) {
        return draft.node("gather", {x.name, oneIndexInto(draft, x)}, {}, {x.dtype, row, x.magnitude});
    }
    const auto isFew = [](const Value& v) { return v.sizes.size() <= 2 && mostElements(v.sizes) <= 20; };
    const Value indices = indicesInto(draft, x, draft.any(Integer, 0, isFew));
    return draft.node("gather", {x.name, indices.name}, {}, {x.dtype, joined(indices.sizes, row), x.magnitude});
}

Value update(Draft& draft) {
    return withOneRowUpdated(draft, draft.any(Any, 1, hasRows));
}

Value slice(Draft& draft) {
    Value x = draft.any(Any, 1);
    const auto bound = [&](DType dtype) {
        return draft.chance(60) ? draft.literal(dtype) : draft.limited(draft.operandFor(dtype, {}), 4).name;
    };
    const DType dtype = draft.randomDType(Integer);
    const JsonList inputs{x.name, draft.chance(40) ? JsonValue(std::int64_t{0}) : bound(dtype),
                          draft.chance(40) ? JsonValue(std::int64_t{99999}) : bound(dtype)};
    x.sizes[0] = draft.dataSize(0, x.sizes[0].most);
    return draft.node("slice", inputs, {}, x);
}

Value fixedSlice(Draft& draft) {
    Value x = draft.any(Any, 1, [](const Value& v) { return hasRows(v) && v.sizes[0].isFromParams(); });
    const int rows = static_cast<int>(x.sizes[0].least);
    const int start = draft.between(0, rows - 1);
    const int length = draft.between(1, rows - start);
    x.sizes[0] = Size::fixed(length);
    return draft.chance(70) ? draft.expr(x, "{}[{}:{}]", x.name, start, start + length)
                            : draft.expr(x, "{}[-{}:]", x.name, length);
}

Value mask(Draft& draft) {
    Value x = draft.any(Any, 1);
    const Value keep = x.sizes[0].isFromParams()
                           ? draft.withSizes(DType::Bool, {x.sizes[0]})
                           : draft.like(draft.expr({DType::Bool, {x.sizes[0]}}, "arange(len({})) % 2 == 0", x.name));
    x.sizes[0] = draft.dataSize(0, x.sizes[0].most);
    return draft.node("mask", {x.name, keep.name}, {}, x);
}

Value arange(Draft& draft) {
    if (draft.style().isFusible || draft.chance(40)) {
        const Size size = draft.randomSize();
        return draft.node("arange", draft.spell({size}), {}, {DType::Int32, {size}, size.most});
    }
    const Value number = draft.operandFor(draft.randomDType(Integer), {});
    const int least = draft.between(0, 1);
    return draft.node("arange", {draft.expr({}, "{} % 4 + {}", number.name, least).name}, {},
                      {number.dtype, {draft.dataSize(least, least + 3)}, 4});
}

Value length(Draft& draft) {
    const Value x = draft.any(Any, 1);
    return draft.node("len", {x.name}, {}, {DType::Int32, {}, x.sizes[0].most});
}

Value delay(Draft& draft) {
    const Value x = draft.any(Any);
    return draft.node(draft.chance(70) ? "spin" : "sleep", {x.name}, {{"us", 0.01}}, x);
}

Value source(Draft& draft) {
    return draft.source(draft.randomDType(), draft.randomSizes(draft.between(0, 3)));
}

Value unguarded(Draft& draft) {
    const Value number = draft.limited(draft.operandFor(DType::Int32, {}), 4);
    if (draft.chance(50)) {
        return draft.expr({}, "12 // {}", number.name);
    }
    const Value x = draft.any(Any, 1);
    return draft.expr({x.dtype, withoutAxis(x.sizes, 0), x.magnitude}, "{}[{}]", x.name, number.name);
}

/// Uses a size that depends on data where only some sizes will do.
Value unguardedSize(Draft& draft) {
    const Value x = draft.any(Numeric, 1, [](const Value& v) { return v.sizes.size() == 1 && hasRows(v); });
    const Value some = draft.expr(x, "mask({0}, {0} != {1})", x.name, draft.between(0, 2));
    const char* use = draft.oneOf({"{0} + {1}", "max({1})", "argmin({1})", "reshape({1}, shape=[2, -1])", "{1}[-1]",
                                   "mask({0}, {1} > 0)", "update(reshape({0}, shape=[1, -1]), 0, {1})"});
    const Value used = draft.expr(x, fmt::runtime(use), x.name, some.name);
    return draft.expr({DType::Int32, {}, 2 * kMostMagnitude * x.sizes[0].most}, "sum(cast({}, dtype=int32) % 100)",
                      used.name);
}

using Recipe = Value (*)(Draft&);

/// A recipe that stands for several ops is listed several times.
Recipe randomRecipe(Draft& draft) {
    if (draft.style().mayFail && draft.chance(20)) {
        return draft.style().isFusible || draft.chance(40) ? unguarded : unguardedSize;
    }
    if (!draft.style().isFusible && draft.chance(20)) {
        return draft.oneOf({conv2d, slice, slice, mask, mask, delay});
    }
    if (draft.chance(45)) {
        return draft.oneOf({unary, unary, transcendental, transcendental, arithmetic, arithmetic, arithmetic,
                            arithmetic, outerProduct, division, division, power, overflow, comparison, logic, where,
                            cast});
    }
    return draft.oneOf({reduction, reduction, reduction, reduction, alongAxis, alongAxis, matmul, matmul, reshape,
                        transpose, concat, gather, gather, update, update, fixedSlice, arange, length, source});
}

} // namespace

void addTensorOp(Draft& draft) {
    draft.offer(randomRecipe(draft)(draft));
}

Value withOneRowUpdated(Draft& draft, const Value& x) {
    const JsonValue index = oneIndexInto(draft, x);
    const JsonValue row =
        draft.chance(20) ? draft.literal(x.dtype) : draft.operandFor(x.dtype, withoutAxis(x.sizes, 0)).name;
    return draft.node("update", {x.name, index, row}, {}, {x.dtype, x.sizes});
}

} // namespace opscope::test

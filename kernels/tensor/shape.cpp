#include "kernels/tensor/shape.h"

#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

Symbol derivedSymbol(Dim a, Dim b) {
    return a.isConstant() && b.isConstant() ? Symbol::None : Symbol::Anonymous;
}

bool isConstantly(Dim dim, std::int64_t size) {
    return dim.isConstant() && dim.size == size;
}

} // namespace

Dim operator*(Dim a, Dim b) {
    if (isConstantly(a, 1) || isConstantly(b, 0)) {
        return b;
    }
    if (isConstantly(b, 1) || isConstantly(a, 0)) {
        return a;
    }
    if (!a.isKnown() || !b.isKnown()) {
        return Dim::unknown();
    }
    Dim product{0, derivedSymbol(a, b)};
    if (__builtin_mul_overflow(a.size, b.size, &product.size)) {
        throw ShapeError("the tensor would have too many elements");
    }
    return product;
}

Dim operator+(Dim a, Dim b) {
    if (isConstantly(a, 0)) {
        return b;
    }
    if (!a.isKnown() || !b.isKnown()) {
        return Dim::unknown();
    }
    Dim sum{0, derivedSymbol(a, b)};
    if (__builtin_add_overflow(a.size, b.size, &sum.size)) {
        throw ShapeError("the tensor would have too many elements");
    }
    return sum;
}

Shape::Shape(std::initializer_list<std::int64_t> sizes) {
    for (const std::int64_t size : sizes) {
        append(Dim{size});
    }
}

Shape& Shape::append(Dim dim) {
    if (m_rank == kMaxRank) {
        throw ShapeError(fmt::format("the tensor would have too many axes; the most is {}", kMaxUserRank));
    }
    (*this)[m_rank++] = dim;
    return *this;
}

Shape& Shape::append(const Shape& tail) {
    for (const Dim dim : tail) {
        append(dim);
    }
    return *this;
}

Shape Shape::axes(int first, int last) const {
    Shape part;
    for (int axis = first; axis < last; ++axis) {
        part.append((*this)[axis]);
    }
    return part;
}

bool Shape::isKnown() const {
    return std::ranges::all_of(*this, &Dim::isKnown);
}

Dim Shape::product() const {
    Dim total{1};
    for (const Dim dim : *this) {
        total = total * dim;
    }
    return total;
}

bool sameShape(const Shape& a, const Shape& b) {
    return std::ranges::equal(a, b, sameSize);
}

std::string describe(const Shape& shape) {
    std::string text;
    for (const Dim dim : shape) {
        text += text.empty() ? "" : ", ";
        text += dim.isKnown() ? std::to_string(dim.size) : "?";
    }
    return "[" + text + "]";
}

std::string describe(const TensorType& type) {
    return std::string(dtypeName(type.dtype)) + describe(type.shape);
}

} // namespace opscope

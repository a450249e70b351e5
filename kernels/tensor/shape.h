#pragma once

#include "kernels/tensor/dtype.h"

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace opscope {

inline constexpr int kMaxUserRank = 8;
/// Vectorizing puts batch axes in front of a user's axes.
inline constexpr int kMaxRank = 11;

/// Names a size that is not a plain number: an expression over parameters, or a size that depends on data.
enum class Symbol : std::int32_t { Anonymous = -1, None = 0 };

/// The size of one axis. At run time every size is known, and symbols mean nothing.
struct Dim {
    static constexpr std::int64_t kUnknown = -1;

    std::int64_t size = 0;
    Symbol symbol = Symbol::None;

    static constexpr Dim unknown() { return {kUnknown, Symbol::Anonymous}; }
    constexpr bool isKnown() const { return size != kUnknown; }
    /// The same number at every point of a sweep.
    constexpr bool isConstant() const { return symbol == Symbol::None; }
};

/// True where the two are certain to be equal at run time.
constexpr bool sameSize(Dim a, Dim b) {
    return a.size == b.size && (a.isKnown() || (a.symbol == b.symbol && a.symbol != Symbol::Anonymous));
}

/// Both throw ShapeError on overflow.
Dim operator*(Dim a, Dim b);
Dim operator+(Dim a, Dim b);

class Shape {
public:
    Shape() = default;
    Shape(std::initializer_list<std::int64_t> sizes);

    int rank() const { return m_rank; }
    std::int64_t size(int axis) const { return (*this)[axis].size; }
    const Dim& operator[](int axis) const { return m_dims[static_cast<std::size_t>(axis)]; }
    Dim& operator[](int axis) { return m_dims[static_cast<std::size_t>(axis)]; }
    const Dim* begin() const { return m_dims.data(); }
    const Dim* end() const { return m_dims.data() + m_rank; }

    /// Both throw ShapeError past kMaxRank.
    Shape& append(Dim dim);
    Shape& append(const Shape& tail);

    /// The axes `first` to `last - 1`.
    Shape axes(int first, int last) const;
    Shape from(int first) const { return axes(first, m_rank); }
    Shape withLeading(Dim dim) const { return Shape().append(dim).append(*this); }

    bool isKnown() const;
    /// The product of the sizes as a size of its own, which may be unknown.
    Dim product() const;
    /// The product of the known sizes of the axes `first` to `last - 1`.
    std::int64_t count(int first, int last) const {
        std::int64_t total = 1;
        for (int axis = first; axis < last; ++axis) {
            total *= size(axis);
        }
        return total;
    }
    std::int64_t count() const { return count(0, m_rank); }

private:
    int m_rank = 0;
    std::array<Dim, kMaxRank> m_dims{};
};

bool sameShape(const Shape& a, const Shape& b);

/// Tensors are dense and row-major.
struct TensorType {
    DType dtype = DType::Float32;
    Shape shape;

    int rank() const { return shape.rank(); }
    std::int64_t bytes() const { return shape.count() * elementBytes(dtype); }
};

/// "[4, ?]" and "float32[4, ?]".
std::string describe(const Shape& shape);
std::string describe(const TensorType& type);

} // namespace opscope

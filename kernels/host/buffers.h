#pragma once

#include "kernels/host/host_kernel.h"
#include "kernels/tensor/shape.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace opscope::host {

template <class T>
const T* as(const void* buffer) {
    return static_cast<const T*>(buffer);
}

template <class T>
T* as(void* buffer) {
    return static_cast<T*>(buffer);
}

inline std::int64_t readIndex(const void* indices, DType dtype, std::int64_t position) {
    return dtype == DType::Int32 ? as<std::int32_t>(indices)[position] : as<std::int64_t>(indices)[position];
}

/// The kernel for an empty output, whose buffer may be null.
inline HostKernel doNothing() {
    return [](const void* const*, void*) {};
}

inline HostKernel fillWithZeros(const TensorType& output) {
    return [bytes = output.bytes()](const void* const*, void* result) {
        std::fill_n(as<std::byte>(result), bytes, std::byte{});
    };
}

/// A tensor seen as [outer, length, inner], where `length` spans the axes that an op works along.
struct AxisSplit {
    AxisSplit(const Shape& shape, int axis, int axisCount = 1)
        : outer(shape.count(0, axis)), length(shape.count(axis, axis + axisCount)),
          inner(shape.count(axis + axisCount, shape.rank())) {}

    /// Lines run along the middle axis, `inner` elements apart.
    std::int64_t lineCount() const { return outer * inner; }
    std::int64_t lineStart(std::int64_t line) const {
        return inner == 1 ? line * length : (line / inner * length * inner) + (line % inner);
    }

    std::int64_t outer;
    std::int64_t length;
    std::int64_t inner;
};

/// Calls `visit` with `bytes`, as a constant if it is a common small size, so that a memcpy of it becomes a move.
template <class Visitor>
void visitByteCount(std::int64_t bytes, const Visitor& visit) {
    switch (bytes) {
    case 1:
        return visit(std::integral_constant<std::size_t, 1>{});
    case 4:
        return visit(std::integral_constant<std::size_t, 4>{});
    case 8:
        return visit(std::integral_constant<std::size_t, 8>{});
    case 12:
        return visit(std::integral_constant<std::size_t, 12>{});
    case 16:
        return visit(std::integral_constant<std::size_t, 16>{});
    default:
        return visit(static_cast<std::size_t>(bytes));
    }
}

/// Calls `visit` with a zero of the C++ type of a float dtype.
template <class Visitor>
decltype(auto) visitFloat(DType dtype, const Visitor& visit) {
    return dtype == DType::Float32 ? visit(float{}) : visit(double{});
}

} // namespace opscope::host

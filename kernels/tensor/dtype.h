#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace opscope {

/// A bool element is one byte that holds 0 or 1.
enum class DType : std::uint8_t { Float32, Float64, Int32, Int64, Bool };

inline constexpr std::array<std::string_view, 5> kDTypeNames{"float32", "float64", "int32", "int64", "bool"};

constexpr std::string_view dtypeName(DType dtype) {
    return kDTypeNames[static_cast<std::size_t>(dtype)];
}

constexpr std::optional<DType> findDType(std::string_view name) {
    for (std::size_t i = 0; i < kDTypeNames.size(); ++i) {
        if (kDTypeNames[i] == name) {
            return static_cast<DType>(i);
        }
    }
    return std::nullopt;
}

constexpr std::int64_t elementBytes(DType dtype) {
    constexpr std::array<std::int64_t, 5> kBytes{4, 8, 4, 8, 1};
    return kBytes[static_cast<std::size_t>(dtype)];
}

constexpr bool isFloat(DType dtype) {
    return dtype == DType::Float32 || dtype == DType::Float64;
}

constexpr bool isInteger(DType dtype) {
    return dtype == DType::Int32 || dtype == DType::Int64;
}

/// Calls `visit` with a zero of the C++ type that stores `dtype`.
template <class Visitor>
decltype(auto) visitDType(DType dtype, const Visitor& visit) {
    switch (dtype) {
    case DType::Float32:
        return visit(float{});
    case DType::Float64:
        return visit(double{});
    case DType::Int32:
        return visit(std::int32_t{});
    case DType::Int64:
        return visit(std::int64_t{});
    case DType::Bool:
        break;
    }
    return visit(std::uint8_t{});
}

} // namespace opscope

#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

/// How the readers turn a file's numbers into elements. A float may round; any other change of value gives false.
namespace opscope {

template <class T>
bool convertNumber(std::int64_t number, T& element) {
    element = static_cast<T>(number);
    if constexpr (std::is_same_v<T, std::uint8_t>) {
        return number == 0 || number == 1;
    } else {
        return std::is_floating_point_v<T> || static_cast<std::int64_t>(element) == number;
    }
}

template <class T>
bool convertNumber(double number, T& element) {
    if constexpr (std::is_floating_point_v<T>) {
        element = static_cast<T>(number);
        return std::isinf(element) == std::isinf(number);
    } else {
        return number >= -0x1p63 && number < 0x1p63 && std::trunc(number) == number &&
               convertNumber(static_cast<std::int64_t>(number), element);
    }
}

} // namespace opscope

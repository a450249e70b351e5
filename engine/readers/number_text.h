#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

/// Numbers as tables spell them. Nothing here depends on the locale.
namespace opscope {

/// The text without the spaces, of any kind, round it.
std::string_view trimSpaces(std::string_view text);

/// A number in the spelling of std::from_chars.
struct PlainNumber {
    std::string text;
    /// Whether the other one of point and comma stood between its thousands.
    bool hadRivalMark = false;
};

/// Nothing unless the text is a number whose decimal mark is `mark`, which is '.' or ','. Thousands may be set apart by
/// the other of the two, a space or an apostrophe.
std::optional<PlainNumber> toPlainNumber(std::string_view text, char mark);

/// Both take the text of a PlainNumber, and give false if the value does not fit. Floats round to nearest.
bool parsePlain(std::string_view text, float& value);
bool parsePlain(std::string_view text, double& value);
/// Exact, also for "3.0" and "1e18". False for a fraction.
bool parsePlain(std::string_view text, std::int64_t& value);

/// The quick way for the common spelling, such as -12.75. It gives the same as the functions above, or else false.
template <class T>
bool parseShortNumber(std::string_view text, char mark, T& value) {
    constexpr std::size_t kMostDigits = 18;
    const bool isNegative = text.starts_with('-');
    text.remove_prefix(isNegative ? 1 : 0);
    if (text.empty() || text.size() > kMostDigits) {
        return false;
    }
    std::int64_t digits = 0;
    std::size_t decimals = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (const auto digit = static_cast<unsigned char>(text[at] - '0'); digit < 10) {
            digits = (digits * 10) + digit;
        } else if (text[at] == mark && decimals == 0 && at > 0 && at + 1 < text.size()) {
            decimals = text.size() - at - 1;
        } else {
            return false;
        }
    }
    if constexpr (std::is_floating_point_v<T>) {
        static constexpr std::array<double, kMostDigits> kPowers{1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,
                                                                 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17};
        // Both operands are exact, so the quotient is rounded correctly. Rounding it again, to a float, goes wrong
        // only from halfway between two floats.
        const double size = static_cast<double>(digits) / kPowers[decimals];
        const bool isHalfway = sizeof(T) == 4 && (std::bit_cast<std::uint64_t>(size) & 0x1FFFFFFFU) == 0x10000000U;
        value = static_cast<T>(isNegative ? -size : size);
        return digits <= (std::int64_t{1} << std::numeric_limits<double>::digits) && !isHalfway;
    } else {
        value = static_cast<T>(isNegative ? -digits : digits);
        return decimals == 0 && (sizeof(T) == 1 ? digits <= 1 && !isNegative : digits <= std::numeric_limits<T>::max());
    }
}

} // namespace opscope

#include "engine/traces/microseconds.h"

#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace opscope {
namespace {

/// The sum or the difference of two such times cannot overflow.
constexpr std::int64_t kMostNs = 4'000'000'000'000'000'000;

std::optional<std::int16_t> parseExponent(std::string_view text) {
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    std::int16_t exponent = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), exponent);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(exponent) : std::nullopt;
}

} // namespace

std::optional<std::int64_t> parseMicroseconds(std::string_view text) {
    const bool isNegative = text.starts_with('-');
    text.remove_prefix(isNegative ? 1 : 0);
    const std::size_t mark = std::min(text.find('e'), text.find('E'));
    const std::optional<std::int16_t> exponent =
        mark == std::string_view::npos ? std::int16_t{0} : parseExponent(text.substr(mark + 1));
    text = text.substr(0, mark);
    const std::string_view whole = text.substr(0, text.find('.'));
    const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
    if (!exponent || whole.empty() || !std::ranges::all_of(whole, isDigit) || !std::ranges::all_of(fraction, isDigit)) {
        return std::nullopt;
    }
    const auto digitAt = [&](std::int64_t place) {
        const auto index = static_cast<std::size_t>(place);
        if (place < 0 || index >= whole.size() + fraction.size()) {
            return 0;
        }
        return (index < whole.size() ? whole[index] : fraction[index - whole.size()]) - '0';
    };
    const std::int64_t places = std::ssize(whole) + *exponent + 3;
    std::int64_t ns = 0;
    for (std::int64_t place = 0; place < places; ++place) {
        if (ns >= kMostNs / 10) {
            return std::nullopt;
        }
        ns = (10 * ns) + digitAt(place);
    }
    ns += digitAt(places) >= 5 ? 1 : 0;
    return isNegative ? -ns : ns;
}

std::string formatMicroseconds(std::int64_t ns) {
    return fmt::format("{}.{:03}", ns / 1000, ns % 1000);
}

} // namespace opscope

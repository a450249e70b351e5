#include "engine/measure/units.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>
#include <string_view>

namespace opscope {
namespace {

/// The least value that rounds to four digits.
constexpr double kFourDigits = 999.5;

std::string formatScaled(double value, double step, std::span<const std::string_view> units) {
    std::size_t unit = 0;
    while (std::abs(value) >= step - 0.5 && unit + 1 < units.size()) {
        value /= step;
        ++unit;
    }
    if (std::abs(value) >= kFourDigits) {
        return fmt::format("{:.0f}{}", value, units[unit]);
    }
    return fmt::format("{:.3g}{}", value, units[unit]);
}

} // namespace

std::string formatDuration(double ns) {
    static constexpr std::array<std::string_view, 4> kUnits{" ns", " µs", " ms", " s"};
    return formatScaled(ns, 1000, kUnits);
}

std::string formatBytes(std::int64_t bytes) {
    static constexpr std::array<std::string_view, 7> kUnits{" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    return formatScaled(static_cast<double>(bytes), 1024, kUnits);
}

std::string formatCount(double count) {
    static constexpr std::array<std::string_view, 5> kUnits{"", "K", "M", "G", "T"};
    const bool isBinary = std::fmod(count, 1024) == 0 && std::fmod(count, 1000) != 0;
    return formatScaled(count, isBinary ? 1024 : 1000, kUnits);
}

std::string groupedDigits(std::int64_t number) {
    std::string text = std::to_string(number);
    const std::size_t sign = number < 0 ? 1 : 0;
    for (std::size_t end = text.size(); end > 3 + sign; end -= 3) {
        text.insert(end - 3, 1, ',');
    }
    return text;
}

std::string counted(std::int64_t count, std::string_view noun, std::string_view plural) {
    const std::string many = plural.empty() ? std::string(noun) + "s" : std::string(plural);
    return fmt::format("{} {}", groupedDigits(count), count == 1 ? noun : many);
}

std::string formatShare(double share) {
    constexpr double kLeastShown = 0.001;
    return share > 0 && share < kLeastShown ? "<0.1%" : fmt::format("{:.1f}%", 100 * share);
}

} // namespace opscope

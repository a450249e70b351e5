#pragma once

#include <QColor>

#include <array>
#include <cstddef>

namespace opscope::views {

/// Waiting is pale, so that work stands out.
constexpr QColor kStarved(0xcf, 0xd5, 0xdf);
constexpr QColor kBlocked(0xf6, 0xd0, 0x8f);

/// For things that have no colour of their own, such as stages and executors.
inline QColor numberedColour(std::size_t number) {
    static constexpr std::array<QRgb, 8> kColours{0x009e73, 0x0072b2, 0xcc79a7, 0xd55e00,
                                                  0x6a4bc4, 0x3aa0d8, 0x8a7a00, 0x44505f};
    return {kColours.at(number % kColours.size())};
}

} // namespace opscope::views

#pragma once

#include "engine/measure/units.h"
#include "views/results/data_table.h"
#include "views/theme/text.h"

namespace opscope::views {

inline TableCell countCell(std::int64_t count) {
    return {toQt(groupedDigits(count)), static_cast<double>(count)};
}

inline TableCell bytesCell(std::int64_t bytes) {
    return {toQt(formatBytes(bytes)), static_cast<double>(bytes)};
}

/// A dash for nothing.
inline TableCell durationCell(std::optional<double> ns) {
    return {ns ? durationText(*ns) : "–", ns};
}

} // namespace opscope::views

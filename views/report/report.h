#pragma once

#include "engine/store/session.h"

#include <filesystem>

namespace opscope::views {

/// Writes a stored session as one HTML file that needs no other. The views of a single point show `point`, or else a
/// typical one. It needs no window, and leaves the window's own views as they are. Throws an Error.
void writeReport(const std::filesystem::path& database, SessionId session, const std::filesystem::path& path,
                 std::optional<PointId> point = std::nullopt);

} // namespace opscope::views

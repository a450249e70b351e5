#pragma once

#include "engine/passes/code_listing.h"

#include <QString>

#include <filesystem>
#include <set>

namespace opscope::views {

/// A picture of the listing under its heading, with long lines wrapped. Throws an Error.
void exportListing(const QString& heading, const CodeListing& listing, const std::set<int>& markedLines,
                   const std::filesystem::path& path);

} // namespace opscope::views

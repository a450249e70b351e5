#pragma once

#include "engine/store/database.h"

#include <span>
#include <string_view>
#include <vector>

namespace opscope {

/// The scripts of resources/migrations, in order. A file's schema version is the number of them that it has had.
std::vector<std::string_view> builtInMigrations();

/// Opens a database of sessions, and creates it or runs the migrations that it lacks, all or none. A file that is
/// another program's, or a newer Opscope's, is refused with InputError before anything is written.
Database openSessionDatabase(const std::filesystem::path& path,
                             std::span<const std::string_view> migrations = builtInMigrations());

} // namespace opscope

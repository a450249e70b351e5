#pragma once

#include "engine/store/database.h"

#include <span>
#include <string_view>
#include <vector>

namespace opscope {

/// The scripts of resources/migrations, in order. A file's schema version is the number of them that it has had.
std::vector<std::string_view> builtInMigrations();

/// Opens a database of sessions, and creates it, or backs it up and runs the migrations that it lacks, all or none. A
/// file that is damaged, another program's or a newer Opscope's is refused with InputError before anything is written.
/// One that is read-only or on a full disk can still be read. Write only within a Transaction: the first one waits for
/// the check of a very large file.
Database openSessionDatabase(const std::filesystem::path& path,
                             std::span<const std::string_view> migrations = builtInMigrations());

/// The version of the file's schema, 0 if it is empty. Refuses a file that is another program's or a newer Opscope's,
/// or whose tables are not those of its version.
std::size_t checkedSchemaVersion(Database& database, std::span<const std::string_view> migrations);
/// Runs the migrations after the first `version`, with no backup. The caller holds a transaction if it wants one.
void applyMigrations(Database& database, std::span<const std::string_view> migrations, std::size_t version = 0);

} // namespace opscope

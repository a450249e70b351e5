#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace opscope {

/// Copies a database whose schema has this version to "NAME.v3.backup" beside it, or to "NAME.v3-2.backup" and so on
/// if that exists, and gives the path. The caller holds the lock for writing. Throws RunError.
std::filesystem::path backUpDatabase(const std::filesystem::path& database, std::size_t version);

/// Any opening of a database may migrate it, so a program says once, as it starts, how its user is told of the backup.
void setBackupListener(std::function<void(const std::string& message)> listener);
void announceBackup(const std::filesystem::path& database, const std::filesystem::path& backup);

} // namespace opscope

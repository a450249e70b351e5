#include "engine/store/backup.h"

#include "engine/store/database.h"

#include <fmt/core.h>

namespace opscope {
namespace {

namespace fs = std::filesystem;

std::function<void(const std::string&)>& backupListener() {
    static std::function<void(const std::string&)> s_listener;
    return s_listener;
}

fs::path unusedName(const fs::path& database, std::size_t version) {
    fs::path name = fmt::format("{}.v{}.backup", database.string(), version);
    for (int number = 2; fs::exists(fs::symlink_status(name)); ++number) {
        name = fmt::format("{}.v{}-{}.backup", database.string(), version, number);
    }
    return name;
}

void removeDraft(const fs::path& draft) {
    std::error_code ignored;
    for (const char* ending : {"", "-journal", "-wal", "-shm"}) {
        fs::remove(draft.string() + ending, ignored);
    }
}

void writeDraft(const fs::path& database, const fs::path& draft) {
    Database copy(draft);
    // Some file systems, such as FAT, have no permissions to set.
    std::error_code ignored;
    fs::permissions(draft, fs::status(database).permissions() | fs::perms::owner_write, ignored);
    Database(database).copyTo(copy);
}

} // namespace

fs::path backUpDatabase(const fs::path& database, std::size_t version) {
    // The lock keeps others from this name, and what a killed program left under it goes with the next attempt.
    const fs::path draft = database.string() + ".backup-draft";
    try {
        removeDraft(draft);
        writeDraft(database, draft);
        fs::path backup = unusedName(database, version);
        fs::rename(draft, backup);
        return backup;
    } catch (const std::runtime_error& error) {
        removeDraft(draft);
        throw RunError(fmt::format("'{}' is from an older Opscope, and was not migrated because its backup failed: {}",
                                   database.string(), error.what()));
    }
}

void setBackupListener(std::function<void(const std::string&)> listener) {
    backupListener() = std::move(listener);
}

void announceBackup(const fs::path& database, const fs::path& backup) {
    if (backupListener()) {
        backupListener()(fmt::format("migrated '{}' to this version of Opscope; a backup of it as it was is in '{}'",
                                     database.string(), backup.string()));
    }
}

} // namespace opscope

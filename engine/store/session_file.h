#pragma once

#include "engine/store/session.h"

#include <filesystem>
#include <vector>

namespace opscope {

/// Writes one SQLite file that has the database's schema and holds this session alone. `out` gets all of it or stays
/// as it was. Throws InputError if there is no such session or `out` is the database, and RunError for a full disk.
void exportSessionFile(const std::filesystem::path& database, SessionId session, const std::filesystem::path& out);

/// Throws InputError if writing to `out` would harm the database, or another one that is in use.
void refuseToOverwrite(const std::filesystem::path& database, const std::filesystem::path& out);

/// Whether it starts as a SQLite file does. False for one that cannot be read, and for a pipe.
bool isSqliteFile(const std::filesystem::path& path);

struct ImportedSession {
    /// In the database.
    SessionId id{};
    /// The database had the session before. It is never stored twice.
    bool wasPresent = false;
    /// It had been deleted there.
    bool wasRestored = false;
    /// The file had more of its results, which replaced the stored ones.
    bool wasUpdated = false;
    /// Each has rounds that the other lacks. The stored ones stay.
    bool hasDiverged = false;
};

/// Adds the sessions of a session file, or of another whole database, oldest first; there is at least one. The file is
/// only read. Throws InputError, and adds nothing, if it is damaged, another program's or a newer Opscope's.
std::vector<ImportedSession> importSessionFile(const std::filesystem::path& database,
                                               const std::filesystem::path& file);

} // namespace opscope

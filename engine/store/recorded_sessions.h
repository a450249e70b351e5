#pragma once

#include "engine/store/session_file.h"

#include <filesystem>
#include <span>

namespace opscope {

/// A session that was measured elsewhere and is built in, so that a framework's times can be seen without it.
struct RecordedSession {
    std::string_view key;
    std::string_view title;
};

std::span<const RecordedSession> recordedSessions();

/// Stores it, unless the database has it already. Throws InputError for an unknown key, and as importSessionFile does.
ImportedSession importRecorded(std::string_view key, const std::filesystem::path& database);
inline SessionId importRecordedSession(std::string_view key, const std::filesystem::path& database) {
    return importRecorded(key, database).id;
}

} // namespace opscope

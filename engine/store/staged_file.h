#pragma once

#include "engine/platform/files.h"
#include "engine/store/session.h"

#include <vector>

namespace opscope {

/// The rows of someone's session file in a temporary database of our own making, migrated and read through once. None
/// of the file's own views, triggers or constraints come along.
class StagedFile {
public:
    /// Throws InputError if the file has no session, or one that cannot be read.
    explicit StagedFile(const std::filesystem::path& file);

    std::filesystem::path database() const { return m_folder.path() / "staged.db"; }
    /// The oldest first, and without the deleted ones. None is running.
    const std::vector<SessionId>& sessions() const { return m_sessions; }

private:
    TemporaryFolder m_folder;
    std::vector<SessionId> m_sessions;
};

} // namespace opscope

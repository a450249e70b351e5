#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace opscope {

/// A private temporary folder that goes with this object, and also when SIGINT, SIGTERM or SIGHUP ends the process.
/// One that a killed process leaves goes with the next call of removeAbandonedScratchFolders().
class ScratchFolder {
public:
    /// Removes abandoned ones first. Throws RunError.
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    const std::filesystem::path& path() const { return m_path; }

private:
    std::filesystem::path m_path;
    /// Holds a lock, which tells other processes that the folder is in use.
    int m_descriptor = -1;
};

void removeAbandonedScratchFolders() noexcept;

/// For a file that nothing reads after a crash, so it is neither atomic nor flushed to the disk.
std::error_code writeNewFile(const std::string& path, std::string_view contents);

} // namespace opscope

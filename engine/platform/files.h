#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

namespace opscope {

/// The bytes of a file or a pipe. Throws InputError if it cannot be read or holds more than `maxBytes`.
std::string readFile(const std::filesystem::path& path, std::size_t maxBytes = std::numeric_limits<std::size_t>::max());

/// Whatever happens, the file holds either its old contents or the new ones. It keeps its permissions, and a symbolic
/// link stays a link. Throws InputError if the path is at fault, and RunError if the machine is (a full disk, say).
void writeFileAtomically(const std::filesystem::path& path, std::string_view contents);

/// `$XDG_DATA_HOME/opscope`, created on demand and private to the user. Throws RunError.
std::filesystem::path userDataFolder();
/// `$XDG_CACHE_HOME/opscope`, created on demand and private to the user. Throws RunError.
std::filesystem::path userCacheFolder();

/// A new private folder, which goes with all that it holds when the object does.
class TemporaryFolder {
public:
    /// In the system's folder for temporary files. Throws RunError.
    TemporaryFolder();
    /// In `parent`, so that its files can be renamed to their place there. Throws RunError.
    explicit TemporaryFolder(const std::filesystem::path& parent);
    ~TemporaryFolder();

    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return m_path; }

private:
    std::filesystem::path m_path;
};

} // namespace opscope

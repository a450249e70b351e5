#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace opscope {

/// One compiled binary in the user's cache. A cache that cannot be read or written only costs time, so it lets no
/// error out, and an entry that is damaged or that belongs to another key counts as missing.
class KernelCacheEntry {
public:
    /// The key holds everything that the binary depends on: the compiler, its options, the target and the source.
    /// The extension is one such as "cubin".
    KernelCacheEntry(std::string key, std::string_view extension);

    std::optional<std::string> read() const;
    /// Whether the binary is now stored.
    bool write(std::string_view binary) const;
    /// The file is the binary followed by text, which the system's loader ignores. Empty if there is no cache.
    const std::filesystem::path& path() const { return m_path; }

private:
    std::string m_key;
    std::filesystem::path m_path;
};

} // namespace opscope

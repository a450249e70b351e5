#include "engine/devices/kernel_cache.h"

#include "engine/platform/files.h"

#include <fmt/core.h>

namespace opscope {
namespace {

constexpr std::size_t kDigestLength = 16;

std::string digestOf(std::string_view bytes) {
    return fmt::format("{:0{}x}", std::hash<std::string_view>()(bytes), kDigestLength);
}

std::filesystem::path entryPath(std::string_view key, std::string_view extension) {
    try {
        return userCacheFolder() / "kernels" / fmt::format("{}.{}", digestOf(key), extension);
    } catch (const std::runtime_error&) {
        return {};
    }
}

} // namespace

KernelCacheEntry::KernelCacheEntry(std::string key, std::string_view extension)
    : m_key(std::move(key)), m_path(entryPath(m_key, extension)) {}

std::optional<std::string> KernelCacheEntry::read() const {
    try {
        if (!std::filesystem::exists(m_path)) {
            return std::nullopt;
        }
        const std::string stored = readFile(m_path);
        const std::size_t trailerLength = kDigestLength + m_key.size();
        if (stored.size() < trailerLength) {
            return std::nullopt;
        }
        std::string binary = stored.substr(0, stored.size() - trailerLength);
        return stored.ends_with(digestOf(binary) + m_key) ? std::optional(std::move(binary)) : std::nullopt;
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

bool KernelCacheEntry::write(std::string_view binary) const {
    try {
        std::filesystem::create_directories(m_path.parent_path());
        writeFileAtomically(m_path, std::string(binary) + digestOf(binary) + m_key);
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

} // namespace opscope

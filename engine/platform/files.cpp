#include "engine/platform/files.h"

#include "engine/errors.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kPrivateFolderMode = 0700;
constexpr mode_t kPrivateFileMode = 0600;
constexpr mode_t kNewFileMode = 0666;
constexpr mode_t kPermissionBits = 07777;
constexpr int kMaxLinkHops = 40;

class Descriptor {
public:
    Descriptor(const fs::path& path, int flags, mode_t mode = 0)
        : m_number(::open(path.c_str(), flags | O_CLOEXEC, mode)) {}
    ~Descriptor() {
        if (isOpen()) {
            ::close(m_number);
        }
    }

    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    bool isOpen() const { return m_number >= 0; }
    int number() const { return m_number; }

private:
    int m_number;
};

std::string describeError(int code) {
    return std::generic_category().message(code);
}

[[noreturn]] void failToRead(const fs::path& path, int code) {
    throw InputError(fmt::format("cannot read '{}': {}", path.string(), describeError(code)));
}

[[noreturn]] void failToWrite(const fs::path& path, int code) {
    const std::string problem = fmt::format("cannot write '{}': {}", path.string(), describeError(code));
    if (code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO) {
        throw RunError(problem);
    }
    throw InputError(problem);
}

bool writeAll(const Descriptor& file, std::string_view contents) {
    while (!contents.empty()) {
        const ssize_t written = ::write(file.number(), contents.data(), contents.size());
        if (written >= 0) {
            contents.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

/// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path followLinks(const fs::path& path) {
    fs::path target = path;
    std::error_code error;
    for (int hops = 0; fs::is_symlink(target, error); ++hops) {
        if (hops == kMaxLinkHops) {
            failToWrite(path, ELOOP);
        }
        target = target.parent_path() / fs::read_symlink(target, error);
    }
    return target;
}

/// A rename would replace a pipe or a device, where the caller means to write into it.
void writeInPlace(const fs::path& path, std::string_view contents) {
    const Descriptor file(path, O_WRONLY);
    if (!file.isOpen() || !writeAll(file, contents)) {
        failToWrite(path, errno);
    }
}

bool copyOwnerAndMode(const struct stat& from, const Descriptor& to) {
    // Only root can give a file away. Anyone else becomes its owner, which is no reason to refuse the save.
    [[maybe_unused]] const int ownerKept = ::fchown(to.number(), from.st_uid, from.st_gid);
    // Some file systems, such as FAT, have no modes to set.
    return ::fchmod(to.number(), from.st_mode & kPermissionBits) == 0 || errno == EPERM || errno == ENOTSUP;
}

fs::path homeFolder() {
    if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0') {
        return home;
    }
    if (const passwd* user = ::getpwuid(::geteuid())) {
        return user->pw_dir;
    }
    throw RunError("cannot find your home folder; set HOME");
}

void createPrivateFolders(const fs::path& folder, const char* variable) {
    fs::path reached;
    std::error_code error;
    for (const fs::path& part : folder) {
        reached /= part;
        if (!fs::is_directory(reached, error) && ::mkdir(reached.c_str(), kPrivateFolderMode) != 0 && errno != EEXIST) {
            throw RunError(fmt::format("cannot create the folder '{}': {}; set {} to a folder that you can write to",
                                       reached.string(), describeError(errno), variable));
        }
    }
}

fs::path userFolder(const char* variable, const char* defaultInHome) {
    // The XDG specification says to ignore a relative path.
    const char* chosen = std::getenv(variable);
    fs::path folder = chosen != nullptr && *chosen == '/' ? fs::path(chosen) : homeFolder() / defaultInHome;
    folder /= "opscope";
    createPrivateFolders(folder, variable);

    // Compiled kernels are loaded from the cache, so nobody else may be able to put files there.
    struct stat status{};
    if (::stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != ::geteuid()) {
        throw RunError(
            fmt::format("'{}' is not a folder of your own; remove it or set {} to another", folder.string(), variable));
    }
    if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
        ::chmod(folder.c_str(), kPrivateFolderMode);
    }
    return folder;
}

fs::path systemTemporaryFolder() {
    std::error_code error;
    fs::path folder = fs::temp_directory_path(error);
    return error ? fs::path("/tmp") : folder;
}

} // namespace

std::string readFile(const fs::path& path, std::size_t maxBytes) {
    const Descriptor file(path, O_RDONLY);
    if (!file.isOpen()) {
        failToRead(path, errno);
    }
    std::string contents;
    std::array<char, 16384> buffer{};
    while (const ssize_t count = ::read(file.number(), buffer.data(), buffer.size())) {
        if (count > 0) {
            contents.append(buffer.data(), static_cast<std::size_t>(count));
        } else if (errno != EINTR) {
            failToRead(path, errno);
        }
        if (contents.size() > maxBytes) {
            throw InputError(fmt::format("cannot read '{}': it holds more than {} bytes; is it the right file?",
                                         path.string(), maxBytes));
        }
    }
    return contents;
}

void writeFileAtomically(const fs::path& path, std::string_view contents) {
    struct stat old{};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        writeInPlace(path, contents);
        return;
    }
    // A rename asks only for the folder's permission, and would replace a file that was made read-only.
    if (exists && ::access(path.c_str(), W_OK) != 0) {
        failToWrite(path, errno);
    }

    const fs::path target = followLinks(path);
    const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
    const fs::path draft = folder / fmt::format(".opscope-{}-{:08x}.tmp", ::getpid(), std::random_device()());
    const Descriptor file(draft, O_WRONLY | O_CREAT | O_EXCL, exists ? kPrivateFileMode : kNewFileMode);
    if (!file.isOpen()) {
        failToWrite(path, errno);
    }
    if (!writeAll(file, contents) || (exists && !copyOwnerAndMode(old, file)) || ::fsync(file.number()) != 0 ||
        ::rename(draft.c_str(), target.c_str()) != 0) {
        const int code = errno;
        ::unlink(draft.c_str());
        failToWrite(path, code);
    }
    if (const Descriptor entries(folder, O_RDONLY | O_DIRECTORY); entries.isOpen()) {
        ::fsync(entries.number());
    }
}

fs::path userDataFolder() {
    return userFolder("XDG_DATA_HOME", ".local/share");
}

fs::path userCacheFolder() {
    return userFolder("XDG_CACHE_HOME", ".cache");
}

TemporaryFolder::TemporaryFolder() : TemporaryFolder(systemTemporaryFolder()) {}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
    std::string name = (parent / "opscope-XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr) {
        throw RunError(
            fmt::format("cannot create a temporary folder in '{}': {}", parent.string(), describeError(errno)));
    }
    m_path = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
}

} // namespace opscope

#include "engine/platform/input_file.h"

#include "engine/errors.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

namespace opscope {
namespace {

std::string describeFailure(const std::string& path) {
    return fmt::format("cannot read '{}': {}", path, std::generic_category().message(errno));
}

struct stat statusOfRegularFile(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
        throw InputError(describeFailure(path));
    }
    if (!S_ISREG(status.st_mode)) {
        throw InputError(fmt::format("cannot read '{}': it is a {}, not a file", path,
                                     S_ISDIR(status.st_mode) ? "folder" : "pipe or a device"));
    }
    return status;
}

} // namespace

InputFile::InputFile(std::string path) : m_path(std::move(path)), m_sizeBytes(statusOfRegularFile(m_path).st_size) {
    m_descriptor = ::open(m_path.c_str(), O_RDONLY | O_CLOEXEC);
    if (m_descriptor < 0) {
        throw InputError(describeFailure(m_path));
    }
}

InputFile::~InputFile() {
    ::close(m_descriptor);
}

std::size_t InputFile::read(std::span<char> target) {
    std::size_t total = 0;
    while (total < target.size()) {
        const ssize_t count = ::read(m_descriptor, &target[total], target.size() - total);
        if (count > 0) {
            total += static_cast<std::size_t>(count);
        } else if (count == 0) {
            break;
        } else if (errno != EINTR) {
            throw RunError(describeFailure(m_path));
        }
    }
    return total;
}

void requireRegularFile(const std::string& path) {
    statusOfRegularFile(path);
}

std::string fileVersion(const std::string& path) {
    const struct stat status = statusOfRegularFile(path);
    return fmt::format("{} {} {} {}.{} {}.{}", status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::vector<std::string> findFiles(const std::string& folder, const std::string& pattern) {
    std::string whole;
    for (const char c : folder) {
        if (std::string_view("*?[]\\").find(c) != std::string_view::npos) {
            whole += '\\';
        }
        whole += c;
    }
    whole += (folder.empty() || folder.ends_with('/') ? "" : "/") + pattern;

    glob_t matches{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&matches, ::globfree);
    std::vector<std::string> files;
    if (::glob(whole.c_str(), GLOB_NOSORT, nullptr, &matches) == 0) {
        for (const char* path : std::span(matches.gl_pathv, matches.gl_pathc)) {
            if (struct stat status{}; ::stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
                files.emplace_back(path);
            }
        }
    }
    return files;
}

} // namespace opscope

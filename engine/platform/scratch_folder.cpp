#include "engine/platform/scratch_folder.h"

#include "engine/errors.h"
#include "engine/platform/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <set>
#include <thread>

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "opscope-results.";

// A signal handler can reach nothing but globals.
std::atomic<int> endingSignal{0};
std::atomic<int> wakeDescriptor{-1};

std::error_code lastError() {
    return {errno, std::generic_category()};
}

/// Renamed first, so that a thread or process that still writes there finds it gone.
void removeInUse(const fs::path& folder) {
    constexpr int kAttempts = 3;
    const fs::path aside = folder.string() + "~";
    std::error_code error;
    fs::rename(folder, aside, error);
    const fs::path& target = error ? folder : aside;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
        fs::remove_all(target, error);
        if (!error) {
            return;
        }
    }
}

/// The folders of this process. A thread removes them for a signal, since a handler could not.
class LiveFolders {
public:
    static LiveFolders& instance() {
        static LiveFolders& folders = *new LiveFolders; // Its thread outlasts static objects.
        return folders;
    }

    void add(const fs::path& folder) {
        const std::scoped_lock lock(m_lock);
        m_folders.insert(folder);
    }

    /// Never returns once a signal is being served, so the errors that the removal causes are not reported.
    void remove(const fs::path& folder) {
        const std::scoped_lock lock(m_lock);
        removeInUse(folder);
        m_folders.erase(folder);
    }

private:
    LiveFolders() {
        wakeDescriptor = eventfd(0, EFD_CLOEXEC);
        if (wakeDescriptor < 0) {
            return;
        }
        std::thread([this] { serveSignal(); }).detach();
        for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
            // A program that handles the signal itself unwinds.
            struct sigaction action{};
            if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
                action.sa_handler = onSignal;
                action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
                sigaction(signal, &action, nullptr);
            }
        }
    }

    static void onSignal(int signal) {
        const int error = errno;
        endingSignal = signal;
        eventfd_write(wakeDescriptor, 1);
        errno = error;
    }

    void serveSignal() {
        eventfd_t count = 0;
        while (eventfd_read(wakeDescriptor, &count) != 0) {
            if (errno != EINTR) {
                return;
            }
        }
        const std::scoped_lock lock(m_lock);
        for (const fs::path& folder : m_folders) {
            removeInUse(folder);
        }
        static_cast<void>(std::raise(endingSignal));
    }

    std::mutex m_lock;
    std::set<fs::path> m_folders;
};

/// -1 unless the folder is this user's and no process holds it.
int lockFolder(const fs::path& folder) {
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status{};
    if (descriptor >= 0 &&
        (fstat(descriptor, &status) != 0 || status.st_uid != geteuid() || flock(descriptor, LOCK_EX | LOCK_NB) != 0)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

} // namespace

ScratchFolder::ScratchFolder() {
    removeAbandonedScratchFolders();
    LiveFolders& live = LiveFolders::instance();
    // It gets the name that others look for only once it is locked.
    const TemporaryFolder fresh;
    const std::string name = fresh.path().filename();
    m_path = fs::absolute(fresh.path()).replace_filename(std::string(kPrefix) + name.substr(name.rfind('-') + 1));
    m_descriptor = lockFolder(fresh.path());
    std::error_code error;
    fs::rename(fresh.path(), m_path, error);
    if (error) {
        close(m_descriptor);
        throw RunError(fmt::format("cannot create the temporary folder '{}': {}", m_path.string(), error.message()));
    }
    live.add(m_path);
}

ScratchFolder::~ScratchFolder() {
    LiveFolders::instance().remove(m_path);
    close(m_descriptor);
}

void removeAbandonedScratchFolders() noexcept {
    std::error_code error;
    const fs::path parent = fs::temp_directory_path(error);
    for (fs::directory_iterator entry(error ? "/tmp" : parent, error), end; !error && entry != end;
         entry.increment(error)) {
        if (!entry->path().filename().string().starts_with(kPrefix)) {
            continue;
        }
        if (const int descriptor = lockFolder(entry->path()); descriptor >= 0) {
            removeInUse(entry->path());
            close(descriptor);
        }
    }
}

std::error_code writeNewFile(const std::string& path, std::string_view contents) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0) {
        return lastError();
    }
    std::error_code error;
    while (!contents.empty() && !error) {
        const ssize_t written = write(descriptor, contents.data(), contents.size());
        if (written >= 0) {
            contents.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            error = lastError();
        }
    }
    return close(descriptor) != 0 && !error ? lastError() : error;
}

} // namespace opscope

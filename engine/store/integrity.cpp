#include "engine/store/integrity.h"

#include "engine/platform/files.h"

#include <fmt/core.h>

#include <sys/stat.h>

#include <fstream>

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostBytesAlwaysChecked = 2 << 20;
constexpr std::uintmax_t kMostBytesCheckedToRead = 32 << 20;

std::uintmax_t sizeOf(const fs::path& file) {
    std::error_code error;
    const std::uintmax_t bytes = fs::file_size(file, error);
    return error ? 0 : bytes;
}

/// A note in the user's cache that a file was sound when it had a certain size and time of last change. Without a
/// cache, the file is just checked each time.
class Stamp {
public:
    /// Of the file as it is now.
    explicit Stamp(const fs::path& file) {
        struct stat status{};
        if (sizeOf(file) <= kMostBytesAlwaysChecked || ::stat(file.c_str(), &status) != 0) {
            return;
        }
        try {
            m_note = userCacheFolder() / "checked" / fmt::format("{}-{}", status.st_dev, status.st_ino);
            m_state = fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
        } catch (const Error&) {
            m_note.clear();
        }
    }

    bool isNoted() const {
        std::ifstream note(m_note);
        std::string state;
        return std::getline(note, state) && state == m_state;
    }

    void note() const {
        if (!m_note.empty()) {
            std::error_code ignored;
            fs::create_directory(m_note.parent_path(), ignored);
            std::ofstream(m_note) << m_state << '\n';
        }
    }

private:
    fs::path m_note;
    std::string m_state;
};

/// SQLite notices missing pages, but reads the missing part of a last page as zeros.
void requireWholePages(const Database& database) {
    const auto pageBytes =
        static_cast<std::uintmax_t>(*Statement(database, "PRAGMA page_size").firstInteger("page_size"));
    // A full disk can leave a part of a page, which the log then still has.
    if (sizeOf(database.path()) % pageBytes != 0 && !hasWriteAheadLog(database.path())) {
        database.refuse("is damaged or cut short: it ends in the middle of a page");
    }
}

} // namespace

void requireIntegrity(const Database& database) {
    requireWholePages(database);
    Statement findings(database, "PRAGMA quick_check(1)");
    findings.next();
    const std::string finding = findings.text("quick_check");
    if (finding != "ok") {
        // It may start with a line that names the schema.
        database.refuse(fmt::format("is damaged ({})", finding.substr(finding.rfind('\n') + 1)));
    }
}

void requireIntegrityFor(Transaction::Access use, Database& database) {
    const fs::path file = fs::absolute(database.path());
    if (use == Transaction::Access::Read && sizeOf(file) > kMostBytesCheckedToRead) {
        requireWholePages(database);
    } else if (const Stamp stamp(file); !stamp.isNoted()) {
        requireIntegrity(database);
        stamp.note();
    }
    if (use == Transaction::Access::Write) {
        database.whenClosed([file] { Stamp(file).note(); });
    }
}

} // namespace opscope

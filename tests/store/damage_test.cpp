#include "engine/store/session_catalog.h"
#include "engine/store/session_file.h"
#include "engine/store/session_reader.h"
#include "engine/store/session_writer.h"
#include "tests/store/fixture_files.h"
#include "tests/workload/input_error.h"

#include <unistd.h>

#include <fstream>
#include <random>

namespace opscope {
namespace {

namespace fs = std::filesystem;

using testing::HasSubstr;

constexpr std::size_t kPageBytes = 4096;

class Damage : public FixtureFiles {
protected:
    fs::path file() const { return at("sessions.db"); }

    void overwrite(std::size_t offset, const std::string& bytes) const {
        std::fstream(file(), std::ios::in | std::ios::out).seekp(static_cast<std::streamoff>(offset)) << bytes;
    }

    std::string errorOfWriting() const {
        return inputErrorOf([&] { SessionWriter(file(), Session{}).finish(); });
    }

    /// The message of a writer. A reader and an import have to be refused too, and no file may change or appear.
    std::string refusal() const {
        const auto before = files();
        std::string message = errorOfWriting();
        EXPECT_EQ(inputErrorOf([&] { SessionReader reader(file()); }), message);
        EXPECT_THAT(message, testing::StartsWith(inputErrorOf([&] { importSessionFile(at("other.db"), file()); })));
        EXPECT_EQ(files(), before);
        return message;
    }
};

TEST_F(Damage, ABadHeaderIsRefused) {
    // The magic text, the size of a page, and the fractions of a page that a row may take.
    for (const std::size_t offset : {0U, 16U, 21U}) {
        copyOfFixture("sessions.db");
        overwrite(offset, "xx");
        EXPECT_THAT(refusal(), HasSubstr("header is damaged")) << offset;
    }
}

TEST_F(Damage, AFileThatIsCutShortIsRefused) {
    const std::uintmax_t whole = fs::file_size(fixture(newestVersion()));
    for (const std::uintmax_t size : {std::uintmax_t{50}, kPageBytes, whole / 2, whole - kPageBytes, whole - 1}) {
        fs::resize_file(copyOfFixture("sessions.db"), size);
        EXPECT_THAT(refusal(), HasSubstr("damaged")) << size;
    }
}

TEST_F(Damage, GarbageInAnyPageOfATableIsRefusedBeforeAMigrationOrAWrite) {
    for (const std::size_t version : {newestVersion() - 1, newestVersion()}) {
        copyOfFixture("sessions.db", version);
        for (const std::string& page : namesIn(file(), "SELECT rootpage AS v FROM sqlite_schema WHERE rootpage > 0")) {
            std::mt19937_64 random(std::stoul(page));
            std::string garbage(kPageBytes, '\0');
            std::ranges::generate(garbage, [&] { return static_cast<char>(random()); });
            copyOfFixture("sessions.db", version);
            overwrite((std::stoul(page) - 1) * kPageBytes, garbage);
            EXPECT_THAT(refusal(), HasSubstr("is damaged")) << "page " << page << " of version " << version;
        }
    }
}

TEST_F(Damage, AMissingTableOrColumnIsNamed) {
    Database(copyOfFixture("sessions.db")).execute("DROP TABLE timeline");
    EXPECT_THAT(refusal(), HasSubstr("lacks the table 'timeline'"));
    Database(copyOfFixture("sessions.db")).execute("ALTER TABLE session DROP COLUMN writer");
    EXPECT_THAT(refusal(), HasSubstr("lacks the column 'writer'"));
}

TEST_F(Damage, AVeryLargeFileIsCheckedBeforeAWriteIfItWasChangedFromOutside) {
    Database(copyOfFixture("sessions.db")).execute("CREATE TABLE filler AS SELECT zeroblob(33 << 20)");
    EXPECT_EQ(errorOfWriting(), "(no error)");
    const fs::file_time_type written = fs::last_write_time(file());
    overwrite(fs::file_size(file()) / kPageBytes / 2 * kPageBytes, std::string(kPageBytes, 'x'));
    fs::last_write_time(file(), written + std::chrono::seconds(1));

    const auto before = files();
    EXPECT_FALSE(SessionCatalog(file()).list(Shelf::Kept).empty());
    EXPECT_THAT(errorOfWriting(), HasSubstr("is damaged"));
    EXPECT_THAT(inputErrorOf([&] { SessionCatalog(file()).rename(SessionId{1}, "new"); }), HasSubstr("is damaged"));
    EXPECT_EQ(files(), before);

    // With the time at which Opscope left it, the file is trusted and its pages are not read again.
    fs::last_write_time(file(), written);
    EXPECT_EQ(errorOfWriting(), "(no error)");
}

TEST_F(Damage, ANewerVersionThatIsStillInTheLogIsRefusedAndStaysThere) {
    {
        Database newer(copyOfFixture("newer.db"));
        newer.execute("PRAGMA user_version = 99");
        fs::copy_file(at("newer.db-wal"), at("sessions.db-wal"));
    }
    copyOfFixture("sessions.db");
    const auto before = files();
    EXPECT_THAT(errorOfWriting(), HasSubstr("version 99"));
    EXPECT_THAT(files(), testing::IsSupersetOf(before));
    fs::rename(at("newer.db"), file());
    fs::remove(at("sessions.db-wal"));
    fs::remove(at("sessions.db-shm"));
    EXPECT_THAT(refusal(), HasSubstr("newer Opscope"));
}

TEST_F(Damage, AnotherProgramsJournalIsNotPlayedBack) {
    {
        Database other(at("recipes.db"));
        other.execute("CREATE TABLE recipes (name); PRAGMA cache_size = 1; BEGIN; "
                      "INSERT INTO recipes VALUES (zeroblob(1 << 20))");
        fs::copy_file(at("recipes.db"), file());
        fs::copy_file(at("recipes.db-journal"), at("sessions.db-journal"));
    }
    EXPECT_THAT(refusal(), HasSubstr("not an Opscope database"));
}

TEST_F(Damage, AUsersOwnTablesAndViewsStayAndTheirTriggersDoNotFire) {
    Database(copyOfFixture("sessions.db"))
        .execute("CREATE TABLE mine (x); CREATE VIEW fast AS SELECT * FROM points; "
                 "CREATE TRIGGER wipe AFTER INSERT ON session BEGIN DELETE FROM point; END");
    const std::string points = query(file(), "SELECT count(*) AS v FROM fast");
    EXPECT_EQ(errorOfWriting(), "(no error)");
    EXPECT_EQ(query(file(), "SELECT count(*) AS v FROM fast"), points);
}

/// Permissions do not bind root, so it passes for another user meanwhile.
class WithoutPrivilege {
public:
    WithoutPrivilege() : m_wasRoot(geteuid() == 0 && seteuid(kNobody) == 0) {}
    ~WithoutPrivilege() { EXPECT_TRUE(!m_wasRoot || seteuid(0) == 0); }
    WithoutPrivilege(const WithoutPrivilege&) = delete;
    WithoutPrivilege& operator=(const WithoutPrivilege&) = delete;

private:
    static constexpr uid_t kNobody = 65534;
    bool m_wasRoot;
};

TEST_F(Damage, AReadOnlyDatabaseOfAnyVersionCanBeReadAndImported) {
    for (std::size_t version = 1; version <= newestVersion(); ++version) {
        for (const int folderMode : {0555, 0777}) {
            fs::permissions(copyOfFixture("sessions.db", version), fs::perms{0444});
            fs::permissions(file().parent_path(), static_cast<fs::perms>(folderMode));
            const auto before = files();
            {
                const WithoutPrivilege user;
                const SessionReader reader(file());
                EXPECT_FALSE(reader.load(SessionId{1}).points.empty()) << version;
                EXPECT_THAT(errorOfWriting(), HasSubstr("read-only"));
                const TemporaryFolder elsewhere;
                EXPECT_EQ(importSessionFile(elsewhere.path() / "other.db", file()).size(), reader.sessions().size());
            }
            EXPECT_EQ(files(), before);
            fs::permissions(file().parent_path(), fs::perms::owner_all);
            fs::remove(file());
        }
    }
}

} // namespace
} // namespace opscope

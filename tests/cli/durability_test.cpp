#include "tests/cli/cli_fixture.h"
#include "tests/cli/kill_trials.h"

namespace opscope {
namespace {

namespace fs = std::filesystem;

using testing::HasSubstr;

class Durability : public Cli {
protected:
    fs::path database() const { return folder() / "opscope" / "sessions.db"; }

    void startFromFixture(const char* name) const {
        fs::create_directory(database().parent_path());
        writeFileAtomically(database(), readFile(fs::path("tests/store/fixtures") / name));
    }

    /// No file can grow past the limit, as if the disk were full from there on.
    Outcome cliWithRoomFor(int kibibytes, const std::string& arguments) const {
        return cli(arguments,
                   "XDG_DATA_HOME=. XDG_CACHE_HOME=. prlimit --fsize=" + std::to_string(kibibytes * 1024) + " env");
    }
};

TEST_F(Durability, KillsAtRandomMomentsLoseNoReportedRound) {
    KillTrials trials(1);
    trials.run(6);
    EXPECT_THAT(trials.faults(), testing::IsEmpty());
}

TEST_F(Durability, AFullDiskIsNamedAndKeepsTheReportedRounds) {
    ASSERT_EQ(cli("sessions").status, 0);
    const Outcome run = cliWithRoomFor(400, "run rows.json --strategy graph --rounds 99 --max-rounds 99 --events");
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr("the disk is full"));

    // The other events are those of the session, the error and the end.
    const auto reported = std::ranges::count(run.out, '\n') - 3;
    EXPECT_GT(reported, 0);
    EXPECT_THAT(cliWithRoomFor(400, "show 1").out, HasSubstr("interrupted"));
    EXPECT_EQ(sql("SELECT sum(rounds) AS v FROM point_details"), std::to_string(reported));
    EXPECT_EQ(sql("SELECT integrity_check AS v FROM pragma_integrity_check"), "ok");
}

TEST_F(Durability, ADatabaseCanBeReadWithNoRoomAtAll) {
    points("rows.json --strategy graph --rounds 1");
    EXPECT_THAT(cliWithRoomFor(4, "sessions").out, HasSubstr("Rows"));
    EXPECT_THAT(cliWithRoomFor(4, "run rows.json --strategy graph").err, HasSubstr("the disk is full"));
    EXPECT_THAT(cli("sessions").out, HasSubstr("Rows"));
}

TEST_F(Durability, AMigrationWaitsForRoomForItsBackupAndThenNamesIt) {
    startFromFixture("version3.db");
    const std::string before = readFile(database());
    const Outcome cramped = cliWithRoomFor(64, "sessions");
    EXPECT_EQ(cramped.status, 1);
    EXPECT_THAT(cramped.err, testing::AllOf(HasSubstr("its backup failed"), HasSubstr("the disk is full")));
    EXPECT_TRUE(readFile(database()) == before);
    EXPECT_EQ(std::distance(fs::directory_iterator(database().parent_path()), {}), 1);

    const Outcome migrated = cli("sessions --json");
    EXPECT_FALSE(listAt(parseJson(migrated.out), "sessions").empty());
    EXPECT_THAT(migrated.err, HasSubstr("sessions.db.v3.backup"));
}

TEST_F(Durability, ADamagedDatabaseGivesStatus2) {
    startFromFixture("version3.db");
    fs::resize_file(database(), fs::file_size(database()) / 2);
    for (const char* command : {"sessions", "show 1", "run rows.json --strategy graph"}) {
        const Outcome outcome = cli(command);
        EXPECT_EQ(outcome.status, 2) << command;
        EXPECT_THAT(outcome.err, HasSubstr("is damaged"));
    }
}

} // namespace
} // namespace opscope

#include "tests/cli/cli_fixture.h"
#include "tests/store/strangers_files.h"

namespace opscope {
namespace {

using testing::AnyOf;
using testing::Each;
using testing::HasSubstr;
using testing::Key;
using testing::StartsWith;

class Strangers : public Cli {
protected:
    Outcome opened(const std::string& arguments) const {
        return cli(arguments,
                   fmt::format("-u CC HOME={0} TMPDIR={0} PATH={1}", folder().string(), m_files.programs().string()));
    }

    const StrangersFiles& files() const { return m_files; }

private:
    StrangersFiles m_files;
};

TEST_F(Strangers, OpeningTheirFilesRunsNothingAndWritesOnlyTheDatabase) {
    const auto before = filesIn(files().path(""));
    for (const char* name : kStrangersWorkloads) {
        const Outcome outcome = opened("check " + files().path(name));
        EXPECT_THAT(outcome.out + outcome.err, AnyOf(HasSubstr("is valid"), HasSubstr("node 's'"))) << name;
    }
    for (const std::string& arguments :
         {"lessons " + files().path(""), "import " + files().path("theirs.opscope"),
          "import " + files().path("trace.json"), "show 1 --db " + files().path("theirs.opscope")}) {
        const Outcome outcome = opened(arguments);
        EXPECT_EQ(outcome.status, 0) << arguments << outcome.err;
    }
    for (const JsonValue& session : JsonList(listAt(parseJson(opened("sessions --json").out), "sessions"))) {
        for (const char* command : {"show --ops ", "explain ", "export --format json -o - "}) {
            const Outcome outcome = opened(command + textAt(session, "id"));
            EXPECT_EQ(outcome.status, 0) << command << outcome.err;
        }
    }
    EXPECT_EQ(filesIn(files().path("")), before);
    EXPECT_THAT(filesIn(folder()),
                Each(Key(AnyOf(StartsWith("opscope/sessions.db"), StartsWith("opscope/checked/"),
                               StartsWith("opscope/examples/"), "rows.json", "out.txt", "err.txt"))));
}

TEST_F(Strangers, TheTrapsGoOffIfAProgramIsStarted) {
    opened("eval --strategy fused " + files().path("fused.json"));
    EXPECT_THAT(filesIn(files().path("")), testing::Contains(Key("planted")));
}

} // namespace
} // namespace opscope

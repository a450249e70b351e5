#include "engine/store/session_writer.h"
#include "engine/workload/examples.h"
#include "tests/cli/cli_fixture.h"

namespace opscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class CliCatalog : public Cli {
protected:
    CliCatalog() {
        for (const char* name : {"alpha", "beta", "gamma"}) {
            const Session plan{.summary = {.name = name}, .workload = builtInExamples().front().workload};
            SessionWriter(folder() / "kept.db", plan).finish();
        }
    }

    Outcome onKept(const std::string& arguments) const { return cli("--db kept.db " + arguments); }

    std::string listed(const std::string& flags = "", std::string_view key = "name") const {
        return columnOf(listAt(parseJson(onKept("sessions --json " + flags).out), "sessions"), key);
    }

    std::string refusal(const std::string& arguments) const {
        const Outcome outcome = onKept(arguments);
        EXPECT_EQ(outcome.status, 2) << arguments;
        return outcome.err;
    }
};

TEST_F(CliCatalog, LabelsAreStoredSearchedAndShown) {
    EXPECT_EQ(onKept("rename alpha 'first try'").status, 0);
    EXPECT_EQ(onKept("tag 1 nightly,gpu old --remove none").out, "gpu\nnightly\nold\n");
    EXPECT_EQ(onKept("tag 1 --remove OLD").out, "gpu\nnightly\n");
    onKept("tag beta nightly");
    onKept("note 1 'before, the fix'");
    onKept("note 1 --append '[second]'");
    EXPECT_EQ(onKept("note 1").out, "before, the fix\n[second]\n");

    EXPECT_EQ(listed("--tag nightly"), "beta,first try");
    EXPECT_EQ(listed("--search 'FIX tag:gpu'"), "first try");
    EXPECT_EQ(listed("--tag gpu", "tags"), toJson(JsonList{std::string("gpu"), std::string("nightly")}));
    EXPECT_EQ(listed("", "origin"), "measured,measured,measured");
    EXPECT_EQ(onKept("sessions --search nowhere").out, "No session matches.\n");
    EXPECT_THAT(onKept("show 1").out, AllOf(HasSubstr("Tags: gpu, nightly"), HasSubstr("Notes: before, the fix\n")));
    onKept("note 1 ''");
    EXPECT_EQ(onKept("note 1").out, "");
}

TEST_F(CliCatalog, RestoreUndoesOneDeleteAtATime) {
    onKept("delete gamma");
    EXPECT_THAT(onKept("delete 1 beta alpha").out, HasSubstr("`opscope-cli restore` undoes"));
    EXPECT_EQ(listed(), "");
    EXPECT_EQ(listed("--deleted"), "gamma,beta,alpha");
    EXPECT_THAT(refusal("show beta"), HasSubstr("opscope-cli restore 2"));
    onKept("restore");
    EXPECT_EQ(listed("", "id"), "2,1");
    onKept("restore");
    EXPECT_EQ(listed("", "id"), "3,2,1");
    EXPECT_THAT(refusal("restore"), HasSubstr("no deleted session"));
}

TEST_F(CliCatalog, PurgeErasesOnlyDeletedSessionsThatAreAskedFor) {
    onKept("delete 1 2");
    EXPECT_THAT(refusal("purge"), HasSubstr("--all"));
    EXPECT_THAT(refusal("purge 1 gamma"), HasSubstr("is not deleted"));
    onKept("purge alpha");
    EXPECT_EQ(listed("--deleted"), "beta");
    onKept("purge --all");
    EXPECT_EQ(listed("--deleted"), "");
    EXPECT_EQ(listed(), "gamma");
}

TEST_F(CliCatalog, BadInputChangesNothing) {
    EXPECT_THAT(refusal("rename 1 2"), HasSubstr("taken for an id"));
    EXPECT_THAT(refusal("rename 1 ''"), HasSubstr("empty"));
    EXPECT_THAT(refusal("tag 1 ''"), HasSubstr("empty"));
    EXPECT_THAT(refusal("delete alpha betta"), HasSubstr("there is no session"));
    EXPECT_EQ(listed(), "gamma,beta,alpha");
}

} // namespace
} // namespace opscope

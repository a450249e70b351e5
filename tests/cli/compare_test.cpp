#include "tests/cli/cli_fixture.h"

namespace opscope {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The stored samples are replaced by steady ones, so that no verdict here depends on a clock.
class CompareCli : public Cli {
protected:
    CompareCli() {
        write("a.json", R"("n": 2)", R"({"id": "x", "op": "uniform", "shape": ["n"]},
                                        {"id": "y", "op": "neg", "inputs": ["x"]})");
    }
    void store(const std::string& flags, int ns) const {
        const Outcome run = cli("run a.json --strategy eager,graph --rounds 3 --max-rounds 3 " + flags);
        ASSERT_EQ(run.status, 0) << run.err;
        const std::string points = "(SELECT id FROM point WHERE session_id = (SELECT max(id) FROM session))";
        sql("UPDATE sample SET ns = iif(kind = 'call', " + std::to_string(ns) + ", 1) WHERE point_id IN " + points);
        sql("UPDATE point SET median_ns = " + std::to_string(ns) + " WHERE id IN " + points);
    }
    JsonValue json(const std::string& arguments) const {
        const Outcome outcome = cli(arguments + " --json");
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return parseJson(outcome.out);
    }
};

TEST_F(CompareCli, GivesRatiosVerdictsAndThePointsWithoutAPartner) {
    store("--sweep n=1,2 --name old", 100);
    store("--sweep n=2,3 --name new", 150);
    const JsonValue result = json("compare old new --ops");
    const JsonList& points = listAt(result, "points");
    EXPECT_EQ(columnOf(points, "strategy"), "eager,graph");
    EXPECT_EQ(columnOf(points, "ratio"), "1.5,1.5");
    EXPECT_EQ(columnOf(points, "verdict"), "slower,slower");
    EXPECT_THAT(columnOf(listAt(points.at(0), "ops"), "node"), HasSubstr("y"));
    EXPECT_EQ(columnOf(listAt(result, "unpaired"), "side"), "old,old,new,new");
    EXPECT_THAT(columnOf(listAt(result, "differences"), "subject"), HasSubstr("parameter n"));
    EXPECT_EQ(columnOf(listAt(json("compare new old new"), "points"), "verdict"), "faster,faster,same,same,same,same");
    EXPECT_EQ(columnOf(listAt(json("history old --point graph,n=2"), "history"), "median_ns"), "100.0,150.0");
}

TEST_F(CompareCli, OnlyAGateEndsWithStatusOne) {
    store("", 100);
    store("", 107);
    store("", 150);
    store("--set n=9", 100);
    EXPECT_EQ(cli("compare 1 3").status, 0);
    EXPECT_EQ(cli("compare 1 3 --fail-over 60").status, 0);
    EXPECT_EQ(cli("compare 3 1 --fail-over 0").status, 0);
    const Outcome gate = cli("compare 1 3 --fail-over 20% --json");
    EXPECT_EQ(gate.status, 1);
    EXPECT_THAT(gate.err, HasSubstr("regression: graph is 50% slower"));
    EXPECT_EQ(listAt(parseJson(gate.out), "points").size(), 2);
    EXPECT_EQ(cli("compare 1 2 --fail-over 5").status, 1) << "the limit lowers the minimum effect";
    for (const char* wrong : {"1 4 --fail-over 5", "1 2 --fail-over -1", "1 2 --min-effect 0", "1", "1 99",
                              "1 2 --old-series fused", "1 2 --json --markdown"}) {
        EXPECT_EQ(cli(std::string("compare ") + wrong).status, 2) << wrong;
    }
}

TEST_F(CompareCli, MarkdownKeepsUsersTextAsText) {
    store("--name '<b>|[x](y)*'", 100);
    store("", 200);
    const std::string page = cli("compare 1 2 --markdown").out;
    EXPECT_THAT(page, HasSubstr(R"(### \<b\>\|\[x\](y)\* (session 1))"));
    EXPECT_THAT(page, HasSubstr("| graph | 100 ns | 200 ns | 2.00 |"));
}

TEST_F(CompareCli, RerunKeepsTheSettingsAndNeedsNoFile) {
    store("--sweep n=1,2 --threads 1 --budget 3 --name first", 100);
    std::filesystem::remove(folder() / "a.json");
    const JsonValue again = json("rerun first --tag again");
    EXPECT_EQ(textAt(again, "session") + textAt(again, "name") + textAt(again, "tags"), R"(2first["again"])");
    EXPECT_EQ(textAt(again, "settings"), textAt(json("show 1"), "settings"));
    EXPECT_EQ(columnOf(listAt(again, "points"), "rounds"), "3,3,3,3");
}

TEST_F(CompareCli, RerunOfTwoMeasuresOnlyWhatIsInconclusive) {
    store("", 100);
    store("", 100);
    EXPECT_THAT(cli("rerun 1 2 --inconclusive").err, HasSubstr("nothing to run again: 2 same"));
    sql("UPDATE sample SET ns = 30 + 70 * round * round WHERE kind = 'call' AND point_id = 4");
    EXPECT_THAT(cli("compare 1 2").out, HasSubstr("opscope-cli rerun 1 2 --inconclusive"));
    const JsonValue settled = json("rerun 1 2 --inconclusive --rounds 4");
    EXPECT_EQ(textAt(settled, "old_session") + textAt(settled, "new_sessions"), "3[4]");
    ASSERT_EQ(columnOf(listAt(settled, "points"), "strategy"), "graph");
    EXPECT_EQ(numberAt(at(listAt(settled, "points").front(), "new"), "rounds"), 4);
    EXPECT_THAT(columnOf(listAt(settled, "differences"), "topic"), Not(HasSubstr("settings")));
}

TEST_F(CompareCli, RerunOfTwoTakesThirtyRoundsUnderNamesOfItsOwn) {
    store("--name old", 100);
    store("--name new", 100);
    const JsonValue settled = json("rerun old new --old-series graph");
    EXPECT_EQ(numberAt(at(listAt(settled, "points").at(0), "new"), "rounds"), 30);
    EXPECT_EQ(columnOf(listAt(json("sessions"), "sessions"), "name"), "new (interleaved),old (interleaved),new,old");
}

TEST_F(CompareCli, TheGateDoesNotPassWhatItCouldNotJudge) {
    store("", 100);
    store("", 100);
    EXPECT_EQ(cli("compare 1 2 --fail-over 10").status, 0);
    sql("UPDATE session SET status = 'interrupted' WHERE id = 2");
    EXPECT_THAT(cli("compare 1 2").out, HasSubstr("interrupted"));
    EXPECT_EQ(cli("compare 1 2 --fail-over 10").status, 2);
    sql("UPDATE session SET status = 'finished'");
    sql("DELETE FROM sample WHERE round > 0");
    sql("UPDATE point SET rounds = 1");
    EXPECT_EQ(cli("compare 1 2 --fail-over 10").status, 2);
}

TEST_F(CompareCli, NoRerunIsAdvisedAcrossMachines) {
    store("", 100);
    store("", 100);
    sql("UPDATE sample SET ns = 30 + 70 * round * round WHERE kind = 'call' AND point_id = 4");
    sql("UPDATE session SET machine = json_set(machine, '$.processor', 'another') WHERE id = 1");
    EXPECT_THAT(cli("compare 1 2").out, testing::AllOf(HasSubstr("its own machine"), Not(HasSubstr("cli rerun"))));
}

TEST_F(CompareCli, ResumeAddsTheMissingRoundsToTheSameSession) {
    store("", 100);
    EXPECT_THAT(cli("resume 1").err, HasSubstr("it is finished"));
    sql("DELETE FROM sample WHERE point_id = 2 AND round > 0");
    sql("UPDATE point SET rounds = 1, provisional = 1, stop_reason = NULL WHERE id = 2");
    sql("UPDATE session SET status = 'interrupted'");
    const JsonValue resumed = json("resume 1");
    EXPECT_EQ(textAt(resumed, "session") + textAt(resumed, "status"), "1finished");
    EXPECT_EQ(columnOf(listAt(resumed, "points"), "rounds"), "3,3");
    EXPECT_EQ(sql("SELECT DISTINCT round AS v FROM samples WHERE point_id = 2 AND kind = 'call' AND ns = 100"), "0");
}

} // namespace
} // namespace opscope

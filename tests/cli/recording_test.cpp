#include "tests/cli/cli_fixture.h"

namespace opscope {
namespace {

const std::string kRun = "run m.json --rounds 2 --max-rounds 2 ";

class RecordingCli : public Cli {
protected:
    RecordingCli() {
        write("m.json", R"("n": 8)", R"({"id": "x", "op": "uniform", "shape": ["n", 4]},
            {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["z"],
             "nodes": [{"id": "z", "op": "expr", "text": "row * 2.0 + 1.0"}]}})");
    }
};

TEST_F(RecordingCli, KeepsEventsUpToTheCap) {
    ASSERT_EQ(cli(kRun + "--strategy graph --sweep n=8,100 --timeline-events 50").status, 0);
    ASSERT_EQ(cli(kRun + "--strategy graph --timeline-events 0").status, 0);
    EXPECT_EQ(sql("SELECT events || '+' || dropped_events AS v FROM timelines ORDER BY point_id"), "16+0,50+150");

    const Outcome wrong = cli(kRun + "--timeline-events many");
    EXPECT_EQ(wrong.status, 2);
    EXPECT_THAT(wrong.err, testing::HasSubstr("--timeline-events takes a whole number from 0"));
}

TEST_F(RecordingCli, StoresOneKernelForAWholeSweep) {
    ASSERT_EQ(cli(kRun + "--strategy fused --sweep n=8,100").status, 0);
    EXPECT_EQ(sql("SELECT language AS v FROM code WHERE name = 'kernel0'"), "c,c");
    EXPECT_EQ(sql("SELECT count(DISTINCT text_id) AS v FROM listing WHERE name = 'kernel0'"), "1");
}

} // namespace
} // namespace opscope

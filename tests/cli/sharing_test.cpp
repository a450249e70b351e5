#include "tests/cli/cli_fixture.h"
#include "tests/traces/made_trace.h"

#include <algorithm>

namespace opscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Sharing : public Cli {
protected:
    void measure() const {
        write("w.json", R"("n": 4, "samples": 1)",
              R"({"id": "x", "op": "uniform", "shape": ["n"]}, {"id": "y", "op": "tanh", "inputs": ["x"]})");
        ASSERT_EQ(points("w.json --sweep n=2,8 --strategy graph --rounds 1 --name '=1+1'").size(), 2);
    }

    JsonList exportedEvents(const std::string& phase, const std::string& flags = "") const {
        JsonList events = listAt(parseJson(cli("export 1 --format trace -o - " + flags).out), "traceEvents");
        std::erase_if(events, [&](const JsonValue& event) { return textAt(event, "ph") != phase; });
        return events;
    }
};

TEST_F(Sharing, ImportsATraceOnceAndShowsIt) {
    writeFileAtomically(folder() / "t.json", madeTrace());
    EXPECT_EQ(textAt(parseJson(cli("import t.json --json --name first").out), "session"), "1");
    EXPECT_EQ(cli("import t.json --name second").out, "Session 1 (first) was there already.\n");
    EXPECT_THAT(cli("show first").out, AllOf(HasSubstr("Overhead: 65 µs (65.00%)"), HasSubstr("apply<4, Relu<float> >"),
                                             HasSubstr("2 kernels, 2 launches, 1 copy of 64 B, 1 sync")));
    EXPECT_EQ(cli("import missing.json").status, 2);
}

TEST_F(Sharing, MovesASessionToAnotherDatabase) {
    measure();
    ASSERT_EQ(cli("export 1 -o s.opscope").status, 0);
    EXPECT_EQ(cli("import s.opscope --db other.db --name theirs").out, "Session 1 (theirs) is imported.\n");
    EXPECT_EQ(at(parseJson(cli("show theirs --json --ops --db other.db").out), "points"),
              at(parseJson(cli("show 1 --json --ops").out), "points"));
}

TEST_F(Sharing, ExportsPointsAsCsvAndJson) {
    measure();
    ASSERT_EQ(cli("export 1 -o out.CSV").status, 0);
    const std::string csv = readFile(folder() / "out.CSV");
    EXPECT_THAT(csv, AllOf(StartsWith("session,session_name,point_id,strategy,device,threads,data,n,params.samples,"),
                           HasSubstr("\n1,'=1+1,2,graph,cpu,"), HasSubstr(",resident,8,1,8,ok,")));
    EXPECT_EQ(std::ranges::count(csv, '\n'), 3);

    const JsonValue json = parseJson(cli("export 1 --format json -o -").out);
    EXPECT_EQ(columnOf(listAt(at(json, "workload_file"), "nodes"), "id"), "x,y");
    const JsonValue& point = listAt(json, "points").at(1);
    EXPECT_THAT(columnOf(listAt(point, "ops"), "op"), HasSubstr("tanh"));
    EXPECT_EQ(listAt(listAt(point, "raw_samples").at(0), "ns").size(), numberAt(point, "samples"));
}

TEST_F(Sharing, OnePointIsExportedAsItIsAmongAll) {
    ASSERT_EQ(points("rows.json --set n=64 --strategy eager,graph --rounds 1").size(), 2);
    const JsonList all = listAt(parseJson(cli("export 1 --format json -o -").out), "points");
    for (const JsonValue& point : all) {
        for (const char* key : {"point_id", "strategy"}) {
            const Outcome one = cli("export 1 --format json -o - --point " + textAt(point, key));
            EXPECT_EQ(listAt(parseJson(one.out), "points"), JsonList{point}) << key;
        }
    }
}

TEST_F(Sharing, ExportsAProcessForEachPoint) {
    measure();
    EXPECT_THAT(toJson(exportedEvents("M")), AllOf(HasSubstr("graph on cpu at n = 2"), HasSubstr("caller")));
    EXPECT_THAT(columnOf(exportedEvents("X"), "pid"), AllOf(HasSubstr("1"), HasSubstr("2")));
    EXPECT_THAT(toJson(exportedEvents("M", "--point 2")), testing::Not(HasSubstr("n = 2")));
    ASSERT_EQ(cli("export 1 -o s.trace.json").status, 0);
    EXPECT_THAT(cli("import s.trace.json").err, HasSubstr("--format session"));
}

TEST_F(Sharing, ExportsFlowsAndOnlySpansThatNest) {
    writeFileAtomically(folder() / "t.json",
                        traceOf({traceEvent("cuda_runtime", "cudaGraphLaunch", "1", 10, 1.5, correlated(1)),
                                 traceEvent("kernel", "a", "7", 12, 5, correlated(1)),
                                 traceEvent("kernel", "b", "7", 15, 5, correlated(1))}));
    ASSERT_EQ(cli("import t.json").status, 0);
    EXPECT_EQ(columnOf(exportedEvents("X"), "dur"), "1.5,5.0,5.0");
    EXPECT_EQ(columnOf(exportedEvents("X"), "tid"), "1000001,1000002,1000003");
    EXPECT_EQ(columnOf(exportedEvents("s"), "id"), "1,2");
    EXPECT_EQ(columnOf(exportedEvents("f"), "ts"), "2.0,5.0");
}

TEST_F(Sharing, RefusesBadExportsAndLeavesTheDatabase) {
    writeFileAtomically(folder() / "t.json", madeTrace());
    ASSERT_EQ(cli("import t.json --db own.db").status, 0);
    std::filesystem::create_symlink("own.db", folder() / "link.csv");
    for (const char* words :
         {"1 --format csv -o own.db", "1 --format json -o ./own.db-wal", "1 -o link.csv", "1", "1 -o made.txt",
          "1 --format xml -o made.txt", "1 --format session -o -", "1 --format csv --point 9 -o made.txt",
          "2 --format csv -o made.txt", "1 -o no/out.csv"}) {
        EXPECT_EQ(cli(std::string("export --db own.db ") + words).status, 2) << words;
    }
    EXPECT_FALSE(std::filesystem::exists(folder() / "made.txt"));
    EXPECT_EQ(cli("show 1 --db own.db").status, 0);
}

} // namespace
} // namespace opscope

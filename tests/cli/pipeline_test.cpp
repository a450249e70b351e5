#include "tests/cli/cli_fixture.h"

namespace opscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string sleepingMap(const std::string& attributes) {
    return R"({"id": "r", "op": "data.range", "inputs": ["n"]},
        {"id": "m", "op": "data.map", "inputs": ["r"], )" +
           attributes + R"(, "body": {"args": ["i"], "outputs": ["s"],
         "nodes": [{"id": "s", "op": "sleep", "inputs": ["i"], "us": 2000}]}},
        {"id": "y", "op": "data.collect", "inputs": ["m"]})";
}

TEST_F(Cli, AStreamHasItsStagesAtEveryPoint) {
    write("s.json", R"("n": 16)", sleepingMap(R"("parallel": 8)"));
    const JsonList all = points("s.json --sweep n=16,32 --strategy graph --rounds 1 --max-rounds 1");
    const JsonList& stages = listAt(all.at(1), "stages");
    EXPECT_EQ(columnOf(stages, "node"), "r,m,y");
    EXPECT_EQ(columnOf(stages, "elements"), "32,32,32");
    EXPECT_EQ(textAt(stages[1], "workers"), "8");
    EXPECT_EQ(sql("SELECT count(DISTINCT point_id) AS v FROM lanes"), "2");

    // Eight threads sleep at once, and that counts once.
    EXPECT_LE(numberAt(at(all[1], "overhead_parts_ns"), "sleep"), numberAt(all[1], "overhead_ns"));

    EXPECT_THAT(cli("show 1").out,
                AllOf(HasSubstr("Pipeline of point 1"), Not(HasSubstr("Pipeline of point 2")), HasSubstr("starved")));
    EXPECT_THAT(cli("show 1 --pipeline 2").out,
                AllOf(HasSubstr("Pipeline of point 2"), Not(HasSubstr("Pipeline of point 1"))));
    EXPECT_THAT(cli("show 1 --pipeline all").out,
                AllOf(HasSubstr("Pipeline of point 1"), HasSubstr("Pipeline of point 2")));
    const Outcome wrong = cli("show 1 --pipeline 1,9");
    EXPECT_EQ(wrong.status, 2);
    EXPECT_THAT(wrong.err, HasSubstr("no point '9'"));
}

TEST_F(Cli, AnUnorderedStreamIsCheckedInAnyOrder) {
    write("s.json", R"("n": 32)", sleepingMap(R"("parallel": 8, "ordered": false)"));
    const JsonList all = points("s.json --strategy eager,graph,fused --rounds 1 --max-rounds 1");
    EXPECT_EQ(columnOf(all, "status"), "ok,ok,ok");
    EXPECT_EQ(columnOf(all, "checked_against"), "null,eager,eager");
    EXPECT_EQ(columnOf(all, "check_note"), "null,null,null");
}

TEST_F(Cli, FolderSaysWhereAWorkloadsFilesAre) {
    write("s.json", R"("n": 1)",
          R"({"id": "c", "op": "data.csv", "path": "t.csv"}, {"id": "y", "op": "data.collect", "inputs": ["c"]})");
    std::filesystem::create_directory(folder() / "data");
    writeFileAtomically(folder() / "data" / "t.csv", "1,2\n3,4\n");
    EXPECT_NE(cli("eval s.json").status, 0);
    EXPECT_EQ(cli("check s.json --folder nowhere").status, 2);
    const JsonList all = points("s.json --folder data --strategy graph --rounds 1 --max-rounds 1");
    EXPECT_EQ(columnOf(listAt(all.at(0), "stages"), "elements"), "2,2");
    EXPECT_THAT(sql("SELECT folder AS v FROM session"), testing::EndsWith("/data"));
}

TEST_F(Cli, EachExecutorHasItsFunctionProfile) {
    write("f.json", R"("how": "serial")", R"j({"id": "a", "op": "expr", "text": "arange(6)"},
        {"id": "y", "op": "mapspec", "spec": "a[i] -> y[i]", "executor": "how", "workers": 2,
         "body": {"args": [], "nodes": [{"id": "o", "op": "expr", "text": "a * a"}], "outputs": ["o"]}})j");
    std::string profiles;
    for (const JsonValue& point :
         points("f.json --sweep how=serial,threads,processes --strategy graph --rounds 1 --max-rounds 1")) {
        profiles +=
            columnOf(listAt(point, "functions"), "executor") + columnOf(listAt(point, "functions"), "calls") + " ";
    }
    EXPECT_EQ(profiles, "serial6 threads6 processes6 ");
    EXPECT_THAT(cli("show 1").out, AllOf(HasSubstr("CPU time"), HasSubstr("overhead per iteration")));
}

} // namespace
} // namespace opscope

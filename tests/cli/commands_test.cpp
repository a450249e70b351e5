#include "tests/cli/cli_fixture.h"

namespace opscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Cli, HelpAndVersion) {
    EXPECT_THAT(cli("--version").out,
                testing::MatchesRegex("opscope-cli [0-9]+\\.[0-9]+\\.[0-9]+\ncommit: "
                                      "([0-9a-f]{12}(-modified)?|unknown)\nback ends: host, OpenCL(, CUDA)?\n"));
    EXPECT_THAT(cli("--help").out, AllOf(HasSubstr("sessions"), Not(HasSubstr("worker"))));
    for (const std::string name : {"devices", "check", "eval", "run", "sessions", "show"}) {
        const Outcome outcome = cli(name + " --help");
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(outcome.out, HasSubstr("Usage: opscope-cli " + name));
    }
}

TEST_F(Cli, DevicesListsTheHost) {
    const JsonValue list = parseJson(cli("devices --json").out);
    const JsonValue& host = listAt(list, "devices").at(0);
    EXPECT_EQ(textAt(host, "name") + textAt(host, "kind"), "cpucpu");
    EXPECT_THAT(cli("devices").out, HasSubstr(textAt(host, "model")));
    for (const JsonValue& backend : listAt(list, "unavailable")) {
        EXPECT_NE(textAt(backend, "reason"), "") << textAt(backend, "backend");
    }
}

TEST_F(Cli, BadInputGetsStatusTwoAndAMendAndStoresNothing) {
    writeFileAtomically(folder() / "broken.json", "{\n  \"format\": 1,,\n}");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "name a command"},
        {"rnu rows.json", "did you mean 'run'"},
        {"run", "FILE is required"},
        {"run rows.json extra", "unknown argument 'extra'"},
        {"run rows.json --stratgy eager", "did you mean '--strategy'"},
        {"run rows.json --name", "--name"},
        {"run absent.json", "absent.json"},
        {"run broken.json", "line 2"},
        {"run rows.json --strategy eager,fussed", "did you mean 'fused'"},
        {"run rows.json --strategy eager,", "strategy"},
        {"run rows.json --device cuda:7", "cpu"},
        {"run rows.json --set widht=4", "did you mean 'width'"},
        {"run rows.json --set n=abc", "abc"},
        {"run rows.json --sweep n=1 --sweep n=2", "twice"},
        {"run rows.json --sweep n=1,-4", "(at n=-4)"},
        {"run rows.json --threads 0", "--threads takes a whole number"},
        {"run rows.json --threads 2x", "--threads takes a whole number"},
        {"run rows.json --data hots", "did you mean 'host'"},
        {"run rows.json --budget nan", "--budget takes a number above 0"},
        {"run rows.json --rounds 4 --max-rounds 2", "--max-rounds 2 is less"},
        {"run rows.json --memory-cap 4X", "--memory-cap takes a size"},
        {"run rows.json --db rows.json", "not a database"},
        {"run rows.json --db ''", "empty"},
        {"eval rows.json --strategy eager,graph", "one value"},
        {"check rows.json --sweep n=1,-4", "node 'x'"},
        {"show 7", "no session '7'"},
    };
    for (const auto& [arguments, mention] : cases) {
        const Outcome outcome = cli(arguments);
        EXPECT_EQ(outcome.status, 2) << arguments;
        EXPECT_THAT(outcome.err, HasSubstr(mention)) << arguments;
        EXPECT_EQ(outcome.out, "") << arguments;
    }
    EXPECT_TRUE(listAt(parseJson(cli("sessions --json").out), "sessions").empty());
}

TEST_F(Cli, CheckNamesEveryFaultyNode) {
    EXPECT_THAT(cli("check rows.json").out, HasSubstr("valid at all 2 points"));
    write("bad.json", "", R"({"id": "a", "op": "unifrom", "shape": [2]}, {"id": "y", "op": "expr", "text": "b + 1"})");
    const Outcome outcome = cli("check bad.json");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("node 'a'"), HasSubstr("'uniform'"), HasSubstr("node 'y'")));
}

TEST_F(Cli, EvalPrintsValuesThatReadBackExactly) {
    const auto valuesOf = [&](const std::string& value, const std::string& text) {
        write("w.json", R"("k": 1)",
              R"({"id": "x", "op": "const", "value": )" + value + R"(}, {"id": "y", "op": "expr", "text": ")" + text +
                  "\"}");
        return cli("eval --set k=3 w.json").out;
    };
    EXPECT_EQ(valuesOf("[[1, 2]]", "x * k"), R"({"outputs": [{"dtype": "int32", "shape": [1, 2], "values": [3, 6]}]})"
                                             "\n");
    EXPECT_THAT(valuesOf("[1.0, -0.0, 3.0]", "x / k"), HasSubstr("[0.33333334, -0.0, 1.0]"));
    EXPECT_THAT(valuesOf("[1.0, -1.0, 0.0]", "x / 0.0"), HasSubstr(R"(["inf", "-inf", "nan"])"));
    EXPECT_THAT(valuesOf("1.0", "cast(x, dtype=float64) / k"), HasSubstr(R"([], "values": [0.3333333333333333])"));
    EXPECT_THAT(valuesOf("[1, 5]", "x < k"), HasSubstr("[true, false]"));
    EXPECT_FALSE(std::filesystem::exists(folder() / "opscope" / "sessions.db"));
}

TEST_F(Cli, RunMeasuresEveryStrategyAtEverySize) {
    const JsonList all = points("rows.json --rounds 2 --max-rounds 2");
    EXPECT_EQ(columnOf(all, "strategy"), "eager,retrace,graph,vectorized,fused,eager,retrace,graph,vectorized,fused");
    EXPECT_EQ(columnOf(all, "checked_against"), "null,eager,eager,eager,eager,null,eager,eager,eager,eager");
    for (const JsonValue& point : all) {
        SCOPED_TRACE(toJson(point));
        EXPECT_EQ(textAt(point, "status") + textAt(point, "device") + textAt(point, "data"), "okcpuresident");
        EXPECT_EQ(numberAt(at(point, "params"), "width"), 16);
        EXPECT_LE(numberAt(point, "low_ns"), numberAt(point, "median_ns"));
        EXPECT_LE(numberAt(point, "median_ns"), numberAt(point, "high_ns"));
        EXPECT_GE(numberAt(point, "samples"), 2);
        EXPECT_GE(numberAt(point, "threads"), 1);
        EXPECT_GE(numberAt(point, "excess_ns"), 0);
        EXPECT_GT(numberAt(point, "setup_ns"), 0);
        EXPECT_GE(numberAt(point, "peak_bytes"), 2 * 4 * numberAt(point, "input_elements"));
        for (const char* key : {"overhead_ns", "overhead_low_ns", "overhead_high_ns", "overhead_method"}) {
            EXPECT_EQ(textAt(point, key) != "null", textAt(point, "overhead_reason") == "null") << key;
        }
        for (const char* key : {"transfers", "transfer_bytes", "launches", "syncs"}) {
            EXPECT_EQ(numberAt(at(point, "counts"), key), 0);
        }
    }
    EXPECT_EQ(numberAt(at(all.at(7), "counts"), "kernels"), 8 * 5);
    EXPECT_EQ(numberAt(at(all.at(9), "counts"), "kernels"), 1);
    EXPECT_EQ(numberAt(all.at(4), "compiled_kernels"), 1);
    EXPECT_EQ(numberAt(all.at(9), "compiled_kernels"), 0);

    EXPECT_EQ(sql("SELECT count(*) AS v FROM points WHERE status = 'ok' AND median_ns > 0"), "10");
    EXPECT_EQ(sql("SELECT count(DISTINCT process) AS v FROM samples"), "2");
    EXPECT_EQ(sql("SELECT op || ' ' || ops.device || ' ' || calls AS v FROM ops JOIN points USING (point_id) "
                  "WHERE strategy = 'graph' AND params ->> 'n' = 8 AND node = 'y/z' AND kind = 'kernel' ORDER BY op"),
              "add cpu 8,div cpu 8,mean cpu 8,std cpu 8,sub cpu 8");
    EXPECT_EQ(sql("SELECT count(*) AS v FROM ops WHERE total_ns < 0"), "0");
}

TEST_F(Cli, RunTakesEveryCombinationAndStoresItsSettings) {
    const JsonList all = points("rows.json --sweep width=2,3 --sweep n=1,2 --strategy eager --threads 1,3 "
                                "--data resident,host --rounds 1 --budget 20 --memory-cap 1.5M");
    EXPECT_EQ(columnOf(all, "input_elements"), "2,2,2,2,4,4,4,4,3,3,3,3,6,6,6,6");
    EXPECT_THAT(columnOf(all, "threads"), testing::StartsWith("1,1,3,3,1,"));
    EXPECT_THAT(columnOf(all, "data"), testing::StartsWith("resident,host,resident,"));

    const JsonValue session = parseJson(cli("show 1 --json").out);
    EXPECT_EQ(numberAt(at(session, "settings"), "budget_ns"), 20e9);
    EXPECT_EQ(numberAt(at(session, "settings"), "memory_cap_bytes"), 1.5 * 1024 * 1024);
    for (const char* key : {"processor", "cores", "memory_bytes", "os", "compiler", "opscope_version", "load"}) {
        EXPECT_NE(textAt(at(session, "machine"), key), "");
    }
    EXPECT_EQ(columnOf(points("rows.json --set n=3 --strategy eager --rounds 1"), "input_elements"), "48");
}

TEST_F(Cli, ShowPrintsWhatRunPrinted) {
    const std::string run = "run rows.json --strategy graph --rounds 1 --db other.db ";
    const Outcome table = cli(run + "--name first");
    const Outcome json = cli(run + "--json");
    EXPECT_EQ(table.err, "");
    EXPECT_THAT(table.out, AllOf(HasSubstr("Session 1: first"), HasSubstr("data=resident"), HasSubstr("overhead")));
    EXPECT_EQ(cli("show first --db other.db").out, table.out);
    EXPECT_EQ(cli("--db other.db show 2 --json").out, json.out);
    EXPECT_THAT(cli("show 1 --ops --db other.db").out, testing::ContainsRegex("y/z +mean +kernel +cpu +cpu +8 "));

    const JsonList sessions = listAt(parseJson(cli("sessions --json --db other.db").out), "sessions");
    EXPECT_EQ(columnOf(sessions, "id"), "2,1");
    EXPECT_EQ(columnOf(sessions, "name"), "Rows,first");
    EXPECT_EQ(columnOf(sessions, "workload"), "Rows,Rows");
    EXPECT_EQ(columnOf(sessions, "status"), "finished,finished");
    EXPECT_THAT(cli("sessions --db other.db").out, HasSubstr(textAt(sessions.at(0), "started")));
}

TEST_F(Cli, TablesKeepControlCharactersOut) {
    cli("run rows.json --strategy replay --name 'two\nlines\x1b[2J'");
    EXPECT_THAT(cli("sessions").out, HasSubstr("two lines [2J"));
}

TEST_F(Cli, APointPastTheMemoryCapIsSkippedAndTheSweepGoesOn) {
    const JsonList all = points("rows.json --sweep n=4,12000,100000000000 --strategy graph --memory-cap 1M --rounds 1");
    EXPECT_EQ(columnOf(all, "status"), "ok,skipped,skipped");
    EXPECT_THAT(textAt(all.at(1), "reason"), HasSubstr("memory"));
    EXPECT_EQ(textAt(all.at(1), "median_ns"), "null");
}

TEST_F(Cli, WhatCannotRunHereIsSkippedWithItsReason) {
    const JsonList all =
        points("rows.json --set n=4 --strategy graph,fused,replay --rounds 1", 0, "-u CC PATH=/nonexistent");
    EXPECT_EQ(columnOf(all, "status"), "ok,skipped,skipped");
    EXPECT_THAT(textAt(all.at(1), "reason"), HasSubstr("C compiler"));
    EXPECT_THAT(textAt(all.at(2), "reason"), HasSubstr("accelerator"));
}

TEST_F(Cli, AnErrorInTheDataFailsThatPointAndTheRun) {
    write("w.json", R"("k": 0)", R"json({"id": "x", "op": "const", "value": [1, 2]},
                                         {"id": "y", "op": "expr", "text": "x // (x - k)"})json");
    const JsonList all = points("w.json --sweep k=0,2,3 --strategy graph --rounds 1", 1);
    EXPECT_EQ(columnOf(all, "status"), "ok,failed,ok");
    EXPECT_EQ(textAt(all.at(1), "failed_node"), "y");
    const Outcome outcome = cli("eval w.json --set k=2");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("node 'y'"));
}

TEST_F(Cli, AChaoticLoopThatRoundsDifferentlyIsAMismatch) {
    write("w.json", "", R"({"id": "x", "op": "uniform", "shape": [16]},
        {"id": "l", "op": "while", "inputs": [0, "x"], "test": "i < 200", "body": {"args": ["i", "v"],
            "nodes": [{"id": "j", "op": "expr", "text": "i + 1"}, {"id": "w", "op": "expr", "text": "1.0 - 1.9 * v * v"}],
            "outputs": ["j", "w"]}},
        {"id": "y", "op": "neg", "inputs": ["l.1"]})");
    if (cli("eval w.json --strategy fused").out == cli("eval w.json --strategy eager").out) {
        GTEST_SKIP() << "this processor or compiler does not contract a multiply and an add";
    }
    const JsonValue point = points("w.json --strategy fused --rounds 1", 1).at(0);
    EXPECT_EQ(textAt(point, "status") + textAt(point, "median_ns"), "mismatchnull");
    EXPECT_THAT(textAt(point, "reason"), AllOf(HasSubstr("compared with eager"), HasSubstr("rounding alone")));
    EXPECT_EQ(columnOf(points("w.json --strategy fused --rounds 1 --no-check"), "status"), "ok");
}

} // namespace
} // namespace opscope

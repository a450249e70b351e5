#include "tests/cli/cli_fixture.h"
#include "tests/peers/peers.h"

namespace opscope {
namespace {

using testing::HasSubstr;

class Frameworks : public Cli {
protected:
    Frameworks() {
        write("w.json", R"("n": 3)", R"({"id": "x", "op": "uniform", "shape": ["n", 4], "seed": 7},
            {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["z"],
             "nodes": [{"id": "z", "op": "expr", "text": "row * 2 + 1"}]}})");
    }

    const std::string python = " --python '" + peersPython() + "'";
    const std::string once = " --strategy graph --rounds 1" + python;
};

TEST_F(Frameworks, JoinTheSessionAsCheckedSeries) {
    const JsonList all = points("w.json --framework tensorflow,jax/jit_vmap,torch/vmap,numpy,pipefunc/serial" + once);
    EXPECT_EQ(columnOf(all, "strategy"),
              "graph,tensorflow/for_loop,tensorflow/map_fn_eager,tensorflow/map_fn,tensorflow/vectorized_map,"
              "tensorflow/xla,jax/jit_vmap,torch/vmap,numpy/for_loop,numpy/vectorized,pipefunc/serial");
    for (const JsonValue& point : std::span(all).subspan(1)) {
        SCOPED_TRACE(toJson(point));
        EXPECT_EQ(textAt(point, "status"), "ok");
        EXPECT_EQ(textAt(point, "checked_against"), "eager");
        EXPECT_EQ(textAt(point, "overhead_ns"), "null");
        EXPECT_NE(textAt(point, "setup_ns"), "null");
        EXPECT_THAT(textAt(point, "framework_version"), testing::ContainsRegex("^[0-9]+\\."));
    }

    const std::string multiplies =
        "SELECT ops.device || ' ' || calls AS v FROM ops JOIN points USING (point_id) WHERE op = "
        "'Mul' AND strategy = 'tensorflow/";
    EXPECT_EQ(sql(multiplies + "for_loop'"), "cpu 3");
    EXPECT_EQ(sql(multiplies + "map_fn'"), "cpu 0");

    EXPECT_EQ(listAt(parseJson(cli("compare 1 1 --json").out), "points").size(), all.size());
    EXPECT_EQ(cli("export 1 --format csv -o out.csv").status, 0);
    EXPECT_THAT(readFile(folder() / "out.csv"), HasSubstr("tensorflow/xla"));
}

TEST_F(Frameworks, OtherResultsAreAMismatch) {
    // Opscope saturates, and makes 0 of NaN. NumPy leaves both to the processor.
    write("cast.json", "", R"j({"id": "x", "op": "const", "value": [1e30, 0]},
                               {"id": "y", "op": "expr", "text": "cast(x * (x / x), dtype=int32)"})j");
    const JsonList all = points("cast.json --framework numpy" + once, 1);
    EXPECT_EQ(columnOf(all, "status"), "ok,mismatch");
    EXPECT_THAT(textAt(all[1], "reason"), HasSubstr("compared with eager, output 0 differs"));
}

TEST_F(Frameworks, WhatOneCannotExpressOrReachIsSkipped) {
    write("stream.json", "", R"({"id": "r", "op": "data.range", "inputs": [4]},
                                {"id": "y", "op": "data.collect", "inputs": ["r"]})");
    const JsonList all = points("stream.json --framework numpy" + once);
    EXPECT_EQ(columnOf(all, "status"), "ok,skipped");
    EXPECT_THAT(textAt(all[1], "reason"), HasSubstr("NumPy has no streams"));

    for (const char* framework : {"tensorflow", "jax", "torch"}) {
        EXPECT_THAT([&] { ScriptHost({peersPython(), framework, "cuda:63"}); },
                    testing::ThrowsMessage<Unavailable>(HasSubstr("does not see cuda:63")));
    }
}

TEST_F(Frameworks, AScriptStandsAloneAndEvalRunsIt) {
    const std::string script = cli("emit w.json --framework numpy --set n=1").out;
    writeFileAtomically(folder() / "alone.py", script);
    ChildProcess process(peersPython(), {folder() / "alone.py"});
    EXPECT_THAT(process.readLine(60e9).value_or(""), testing::StartsWith("[[1.7796"));
    EXPECT_EQ(cli("eval w.json --framework numpy" + python).out, cli("eval w.json").out);
}

} // namespace
} // namespace opscope

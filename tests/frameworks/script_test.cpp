#include "engine/check/lower.h"
#include "engine/errors.h"
#include "engine/frameworks/emit/python_text.h"
#include "engine/frameworks/script.h"
#include "engine/platform/files.h"
#include "engine/workload/workload_file.h"
#include "tests/frameworks/cases.h"
#include "tests/properties/random_workload.h"
#include "tests/properties/seeds.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

std::shared_ptr<const Program> caseNamed(const std::string& name) {
    const Workload workload = loadWorkload(kCasesFolder / (name + ".json"));
    return lower(workload, workload.params);
}

std::string scriptOf(const std::string& name, std::string_view choice, const ScriptTarget& target = {}) {
    return chooseScript(*caseNamed(name), choice, target).text;
}

std::string scriptOfNodes(const std::string& nodes, std::string_view choice, const ScriptTarget& target = {}) {
    const Workload workload = parseWorkload(R"({"format": 1, "outputs": ["y"], "nodes": [)" + nodes + "]}");
    return chooseScript(*lower(workload, {}), choice, target).text;
}

bool expresses(const Way& way, const Program& program) {
    try {
        return !writeScript(program, way).empty();
    } catch (const Unavailable&) {
        return false;
    }
}

TEST(Scripts, ReadAsAPersonWouldWriteThem) {
    EXPECT_EQ(scriptOfNodes(R"({"id": "x", "op": "fill", "shape": [4, 3], "value": 2},
        {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["z"],
         "nodes": [{"id": "z", "op": "expr", "text": "(row - mean(row)) / 2"}]}})",
                            "jax"),
              R"py("""A workload in JAX: jit of vmap."""

import jax
import jax.numpy as jnp


def setup():
    x = jnp.full([4, 3], 2.0, jnp.float32)
    return (x,)


@jax.jit
def run(x):
    return jax.vmap(lambda row: (row - row.mean()) / 2.0)(x)


if __name__ == "__main__":
    print(run(*setup()))
)py");
}

TEST(Scripts, EachWayUsesWhatItIsNamedFor) {
    const std::vector<std::array<std::string, 4>> rows{
        {"maps/affine", "tensorflow/for_loop", "for row in x", "@tf.function"},
        {"maps/affine", "tensorflow/map_fn_eager", "tf.map_fn(", "@tf.function"},
        {"maps/affine", "tensorflow/map_fn", "@tf.function\n", "vectorized_map"},
        {"maps/affine", "tensorflow/vectorized_map", "tf.vectorized_map(", "jit_compile"},
        {"maps/affine", "tensorflow/xla", "jit_compile=True", "map_fn"},
        {"loops/counter", "tensorflow/eager", "while i < 50:", "@tf.function"},
        {"loops/counter", "tensorflow/autograph", "@tf.function", "tf.while_loop"},
        {"loops/counter", "tensorflow/while_loop", "tf.while_loop(", "while i"},
        {"maps/host-call", "tensorflow", "tf.py_function(", "numpy"},
        {"streams/interleave", "tensorflow", "cycle_length=3, block_length=2, num_parallel_calls=2", "for "},
        {"streams/parallel-map-batch", "tensorflow/data_loop", ".prefetch(2)", "@tf.function"},
        {"maps/affine", "jax/lax_map", "lax.map(", "vmap"},
        {"maps/affine", "jax/vmap", "jax.vmap(", "@jax.jit"},
        {"loops/counter", "jax", "lax.while_loop(", "x64"},
        {"loops/converge", "jax", "jax_enable_x64", "while max"},
        {"loops/scan-rnn", "jax", "lax.scan(", "for "},
        {"maps/captured-weights", "torch/vmap", "chunk_size=2", "compile"},
        {"maps/affine", "torch/compile", "@torch.compile", "for "},
        {"maps/normalize", "numpy/vectorized", "x.mean(axis=1)", "for "},
        {"streams/mapspec-sweep", "pipefunc/serial", R"(mapspec="d[i, j, :] -> e[i, j]")", "Executor"},
        {"streams/mapspec-sweep", "pipefunc/threads_disk", R"(storage="file_array")", "ProcessPool"},
        {"streams/mapspec-processes-disk", "pipefunc", "ProcessPoolExecutor(2)", "parallel=False"},
    };
    for (const auto& [name, way, present, absent] : rows) {
        const std::string script = scriptOf(name, way);
        const std::string code = script.substr(script.find("import"));
        EXPECT_THAT(code, HasSubstr(present)) << way;
        EXPECT_THAT(code, Not(HasSubstr(absent))) << way;
    }
}

TEST(Scripts, WhatAWayCannotExpressIsRefusedWithItsNode) {
    const std::vector<std::array<std::string, 3>> rows{
        {"streams/sql", "tensorflow", "node 's': tf.data's SQL reader"},
        {"streams/mapspec-sweep", "tensorflow", "pipefunc has"},
        {"maps/host-call", "tensorflow/xla", "node 'y/h': XLA cannot compile tf.py_function"},
        {"maps/ragged", "jax/jit_vmap", "may differ in length"},
        {"loops/growing", "jax/while_loop", "XLA needs every size in advance"},
        {"loops/branch-that-would-hang", "jax/vmap", "both branches"},
        {"loops/collatz-in-map", "torch/vmap", "different numbers of steps"},
        {"streams/flat-map", "numpy", "NumPy has no streams"},
        {"maps/ragged", "numpy/vectorized", "stays a loop"},
        {"loops/counter", "pipefunc", "nothing to map"},
    };
    for (const auto& row : rows) {
        EXPECT_THAT([&] { scriptOf(row[0], row[1]); }, ThrowsMessage<Unavailable>(HasSubstr(row[2]))) << row[0];
    }
}

TEST(Scripts, ATableThatNumPyWouldMisreadIsRefused) {
    const TemporaryFolder folder;
    const std::vector<std::array<std::string, 3>> rows{
        {"quotes.csv", "a,b\n\"1\",\"2\"\n\"3\",\n", "quotes"},
        {"thousands.csv", "a;b\n1 234;2\n3;4\n", "between thousands"},
        {"hashes.csv", "c,a\nx#1,2\n# no more\nred,5\n", "any other #"},
        {"wide.csv", std::string("a\0\n\0001\0\n\0", 8), "UTF-16"},
    };
    for (const auto& row : rows) {
        const std::string path = folder.path() / row[0];
        writeFileAtomically(path, row[1]);
        const std::string node =
            R"({"id": "y", "op": "csv", "columns": ["a"], "missing": 0, "path": )" + toJson(path) + "}";
        EXPECT_THAT([&] { scriptOfNodes(node, "numpy"); }, ThrowsMessage<Unavailable>(HasSubstr(row[2]))) << row[0];
    }
}

TEST(Scripts, WithoutAWayTheyFallBackToOneThatExpressesTheWorkload) {
    EXPECT_EQ(chooseScript(*caseNamed("maps/affine"), "torch").way->name, "vmap");
    EXPECT_EQ(chooseScript(*caseNamed("maps/ragged"), "torch").way->name, "for_loop");
}

TEST(Scripts, AWrongChoiceNamesTheRightOnes) {
    EXPECT_THAT([] { checkFrameworkChoice("pytorch"); }, ThrowsMessage<InputError>(HasSubstr("torch, numpy")));
    EXPECT_THAT([] { checkFrameworkChoice("jax/vmpa"); }, ThrowsMessage<InputError>(HasSubstr("did you mean 'vmap'")));
    EXPECT_THROW(checkFrameworkChoice("jax/"), InputError);
}

TEST(Scripts, EveryFrameworkHasAWayForEveryPattern) {
    for (const FrameworkInfo& info : frameworks()) {
        for (int pattern = 0; pattern <= static_cast<int>(Pattern::Streams); ++pattern) {
            EXPECT_FALSE(waysOf(info.name, static_cast<Pattern>(pattern)).empty()) << info.name << pattern;
        }
    }
}

TEST(Scripts, FollowTheDevice) {
    EXPECT_THAT(scriptOf("maps/square", "torch", {"cuda:1"}), HasSubstr(R"(device="cuda:1")"));
    EXPECT_THAT([] { scriptOf("maps/square", "numpy", {"cuda:0"}); }, ThrowsMessage<Unavailable>(HasSubstr("cuda:0")));
    EXPECT_THROW(scriptOf("maps/square", "tensorflow", {"opencl:0"}), Unavailable);
    EXPECT_THROW(scriptOf("maps/square", "torch", {"cuda:0\")+(\""}), Unavailable);

    const std::string pinned = R"({"id": "x", "op": "fill", "shape": [2], "value": 1},
                                  {"id": "y", "op": "expr", "text": "x * 2 + 1", "device": "cpu"})";
    EXPECT_THAT(scriptOfNodes(pinned, "tensorflow", {"cuda:0"}),
                HasSubstr("with tf.device(\"/CPU:0\"):\n        y = x * 2.0 + 1.0\n"));
    EXPECT_THAT(scriptOfNodes(pinned, "tensorflow"), Not(HasSubstr("tf.device")));
    EXPECT_THROW(scriptOfNodes(pinned, "jax", {"cuda:0"}), Unavailable);
}

TEST(Scripts, ALockedHostCallHoldsALock) {
    EXPECT_THAT(scriptOfNodes(R"({"id": "y", "op": "host_call", "lock": true, "inputs": [1], "body": {"args": ["v"],
                                  "nodes": [{"id": "s", "op": "sleep", "us": 1, "inputs": ["v"]}], "outputs": ["s"]}})",
                              "tensorflow"),
                HasSubstr("with lock:\n        result = sleep(v, us=1)"));
}

TEST(PythonText, NoTextEndsItsLiteral) {
    EXPECT_EQ(emit::stringOf("a\"b\\c\nd\re\x7f").text, R"("a\"b\\c\x0ad\x0de\x7f")");
    EXPECT_EQ(emit::stringOf("\xc3\xa9\xe2\x80\xa8\xf0\x9f\x98\x80\xff").text, R"("\u00e9\u2028\U0001f600\udcff")");
}

TEST(PythonText, ALongLineBreaksOnlyBetweenArguments) {
    const std::string text = '"' + std::string(60, 'a') + R"(, ) \" ( ")";
    EXPECT_THAT(
        emit::wrapped("    y = f(lambda a, b: a, " + text + ", " + text + ")"),
        testing::ElementsAre("    y = f(", "        lambda a, b: a, " + text + ",", "        " + text, "    )"));
}

std::string coverageOf(const FrameworkInfo& info, const Program& program) {
    std::vector<std::string_view> able;
    std::vector<std::string_view> unable;
    for (const Way* way : waysOf(info.name, patternOf(program))) {
        (expresses(*way, program) ? able : unable).push_back(way->name);
    }
    if (able.empty() || unable.empty()) {
        return able.empty() ? "no" : "yes";
    }
    return able.size() < unable.size() ? fmt::format("only `{}`", fmt::join(able, "`, `"))
                                       : fmt::format("not `{}`", fmt::join(unable, "`, `"));
}

/// `./dev peers` runs every script that the table promises.
TEST(Scripts, TheManualSaysWhatEachFrameworkCovers) {
    std::string table = "| Case | TensorFlow | JAX | PyTorch | NumPy | pipefunc |\n|---|---|---|---|---|---|\n";
    for (const std::string& name : valueCases()) {
        table += "| " + name + " |";
        for (const FrameworkInfo& info : frameworks()) {
            table += " " + coverageOf(info, *caseNamed(name)) + " |";
        }
        table += "\n";
    }
    const std::filesystem::path path = "docs/frameworks.md";
    const std::string page = readFile(path);
    if (std::getenv("OPSCOPE_WRITE_DOCS") != nullptr) {
        writeFileAtomically(path, page.substr(0, page.find("| Case |")) + table);
    }
    EXPECT_THAT(readFile(path), testing::EndsWith(table)) << "To renew it, run: OPSCOPE_WRITE_DOCS=1 ./dev test";
}

TEST(Scripts, ARandomWorkloadIsWrittenOrRefusedInEveryWay) {
    int written = 0;
    for (const int seed : test::seeds(100)) {
        const Workload workload = test::randomWorkload(seed);
        const auto program = lower(workload, workload.params);
        for (const Way& way : allWays()) {
            EXPECT_NO_THROW(written += expresses(way, *program) ? 1 : 0) << way.series() << " at seed " << seed;
        }
    }
    EXPECT_GT(written, 0);
}

} // namespace
} // namespace opscope

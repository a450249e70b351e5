// A user's own function needs only Python, so these try the whole way from the command line to a script and back.

#include "engine/frameworks/python_survey.h"
#include "tests/cli/cli_fixture.h"

#include <fstream>
#include <iterator>
#include <set>
#include <thread>

namespace opscope {
namespace {

using testing::HasSubstr;
using testing::Not;

class OwnFunctions : public Cli {
protected:
    void SetUp() override {
        if (!surveyPython({}).obstacle().empty()) {
            GTEST_SKIP() << "there is no Python";
        }
        write("w.json", R"("n": 2)", R"({"id": "y", "op": "fill", "shape": ["n"], "value": 1})");
    }

    void function(const std::string& name, const std::string& text) const {
        writeFileAtomically(folder() / name, text);
    }

    /// A Python that finds no package.
    void barePython() const {
        function("bare", "#!/bin/sh\nexec '" + surveyPython({}).program + "' -S -E \"$@\"\n");
        std::filesystem::permissions(folder() / "bare", std::filesystem::perms::owner_all);
    }

    bool endsSoon(const std::string& pidFile) const {
        const std::string stat = "/proc/" + readFile(folder() / pidFile) + "/cmdline";
        for (int attempt = 0; attempt < 500; ++attempt) {
            if (std::ifstream(stat).peek() == EOF) {
                return true;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        return false;
    }

    const std::string quick = "w.json --strategy graph --rounds 2 --max-rounds 2 ";
};

TEST_F(OwnFunctions, IsASeriesOverTheSweep) {
    function("my sum.py", R"(
import os
def setup(n):
    print("opscope: {}")
    with open("seen", "a") as seen:
        seen.write(f"{n}:{os.getpid()}\n")
    return list(range(n)), 1
def run(values, start):
    return sum(values, start)
)");
    const JsonList all = points(quick + "--sweep n=1,3 --function 'my sum.py'");
    EXPECT_EQ(columnOf(all, "strategy"), "graph,python/my_sum,graph,python/my_sum");
    EXPECT_EQ(columnOf(all, "status"), "ok,ok,ok,ok");
    EXPECT_EQ(textAt(all[1], "framework_version"), surveyPython({}).version);
    EXPECT_EQ(textAt(all[1], "overhead_ns"), "null");
    EXPECT_EQ(textAt(all[1], "rounds"), "2");
    EXPECT_THAT(textAt(all[1], "check_note"), HasSubstr("not compared"));
    EXPECT_EQ(textAt(all[0], "excess_over"), textAt(all[1], "excess_over"));
    EXPECT_GE(numberAt(all[1], "samples"), 2);

    std::set<std::string> setUps;
    std::istringstream seen(readFile(folder() / "seen"));
    std::copy(std::istream_iterator<std::string>(seen), {}, std::inserter(setUps, setUps.end()));
    EXPECT_EQ(setUps.size(), 4) << "two sizes, in a new process for each of two rounds";
    EXPECT_FALSE(std::filesystem::exists(folder() / "__pycache__"));
}

TEST_F(OwnFunctions, OneThatGoesWrongCostsOnlyItsSeries) {
    function("raises.py", "def setup(n): pass\ndef run():\n    raise ValueError('no good')\n");
    function("crashes.py", "import ctypes\ndef setup(n): pass\ndef run(): ctypes.string_at(0)\n");
    function("exits.py", "import os\ndef setup(n): pass\ndef run(): os._exit(3)\n");
    function("lacks.py", "def run(): pass\n");
    function("garbled.py", "def setup(:\n");
    function("fine.py", "def setup(n): return n\ndef run(n): return n + 1\n");
    const JsonList all = points(quick + "--function raises.py --function crashes.py --function exits.py --function "
                                        "lacks.py --function garbled.py --function fine.py",
                                1);
    EXPECT_EQ(columnOf(all, "status"), "ok,failed,failed,failed,failed,failed,ok");
    EXPECT_THAT(textAt(all[1], "reason"), HasSubstr("line 3: ValueError: no good"));
    EXPECT_THAT(textAt(all[2], "reason"), testing::AllOf(HasSubstr("signal 11"), HasSubstr("crashes.py")));
    EXPECT_THAT(textAt(all[3], "reason"), HasSubstr("exited with status 3"));
    EXPECT_THAT(textAt(all[4], "reason"), HasSubstr("has no setup"));
    EXPECT_THAT(textAt(all[5], "reason"), HasSubstr("SyntaxError"));
}

constexpr std::string_view kHangsWithAChild = R"(
import os, subprocess, time
calls = 0
def setup(n): pass
def run():
    global calls
    calls += 1
    if calls > 1:
        with open("child.part", "w") as file:
            file.write(str(subprocess.Popen(["sleep", "600"]).pid))
        os.rename("child.part", "child")
        time.sleep(600)
)";

TEST_F(OwnFunctions, OneThatHangsIsStoppedAtTheBudgetWithAllThatItStarted) {
    function("hangs.py", std::string(kHangsWithAChild));
    const JsonList all = points(quick + "--budget 0.5 --function hangs.py");
    EXPECT_EQ(columnOf(all, "status"), "ok,timeout");
    EXPECT_TRUE(endsSoon("child"));
}

TEST_F(OwnFunctions, NothingOutlivesAKilledRun) {
    function("hangs.py", std::string(kHangsWithAChild));
    const std::string run = command("run " + quick + "--budget 500 --function hangs.py");
    const std::string child = (folder() / "child").string();
    // NOLINTNEXTLINE(bugprone-command-processor): the test's own words
    ASSERT_EQ(std::system(("(" + run + ") >/dev/null 2>&1 & while kill -0 $! && [ ! -e '" + child +
                           "' ]; do sleep 0.02; done; kill -9 $!")
                              .c_str()),
              0);
    EXPECT_TRUE(endsSoon("child"));
}

TEST_F(OwnFunctions, NoSessionNamesTheFile) {
    function("mine.py", "def setup(n): open('ran', 'w').close()\ndef run(): pass\n");
    points(quick + "--function mine.py");
    EXPECT_THAT(cli("show 1 --json").out, testing::AllOf(Not(HasSubstr("mine.py")), Not(HasSubstr("bin/python"))));
    std::filesystem::remove(folder() / "ran");

    const Outcome without = cli("rerun 1 --json");
    EXPECT_EQ(columnOf(listAt(parseJson(without.out), "points"), "status"), "ok,skipped");
    EXPECT_THAT(without.err, HasSubstr("--function"));
    EXPECT_FALSE(std::filesystem::exists(folder() / "ran"));
    EXPECT_EQ(columnOf(listAt(parseJson(cli("rerun 1 --json --function mine.py").out), "points"), "status"), "ok,ok");
}

TEST_F(OwnFunctions, ResumingNeedsTheFileAgain) {
    function("mine.py", "def setup(n): pass\ndef run(): pass\n");
    points(quick + "--function mine.py");
    sql("DELETE FROM sample WHERE point_id = 2 AND round > 0");
    sql("UPDATE point SET rounds = 1, provisional = 1, stop_reason = NULL WHERE id = 2");
    sql("UPDATE session SET status = 'interrupted'");
    const Outcome without = cli("resume 1");
    EXPECT_EQ(without.status, 2);
    EXPECT_THAT(without.err, HasSubstr("--function"));
    EXPECT_EQ(columnOf(listAt(parseJson(cli("resume 1 --json --function mine.py").out), "points"), "rounds"), "2,2");
}

TEST_F(OwnFunctions, AFrameworkThatIsMissingIsSkippedWithItsCommand) {
    barePython();
    const JsonList all = points(quick + "--framework jax/jit,numpy --python ./bare");
    EXPECT_EQ(columnOf(all, "strategy"), "graph,jax/jit,numpy/for_loop");
    EXPECT_EQ(columnOf(all, "status"), "ok,skipped,skipped");
    EXPECT_THAT(textAt(all[1], "reason"), HasSubstr("bare -m pip install jax"));

    const JsonValue listed = parseJson(cli("frameworks --json --python ./bare").out);
    EXPECT_EQ(columnOf(listAt(listed, "frameworks"), "name"), "tensorflow,jax,torch,numpy,pipefunc");
    EXPECT_EQ(columnOf(listAt(listed, "frameworks"), "version"), "null,null,null,null,null");
    EXPECT_EQ(cli("eval w.json --framework jax --python ./bare").status, 1);
}

TEST_F(OwnFunctions, BadFlagsAreRefusedBeforeAnythingRuns) {
    for (const char* flags : {"--framework keras", "--framework jax --python ./none", "--function none.py",
                              "--framework jax --python /bin/true"}) {
        EXPECT_EQ(cli("run " + quick + flags).status, 2) << flags;
    }
    EXPECT_EQ(cli("emit w.json").status, 2);
    EXPECT_EQ(cli("emit w.json --framework jax,torch").status, 2);
    EXPECT_THAT(cli("sessions --json").out, HasSubstr("[]"));
}

TEST_F(OwnFunctions, WithoutAnyPythonOnlyTheFrameworksAreSkipped) {
    const JsonList all = points(quick + "--framework numpy", 0, "-u VIRTUAL_ENV -u CONDA_PREFIX PATH=/none");
    EXPECT_EQ(columnOf(all, "status"), "ok,skipped");
    EXPECT_THAT(textAt(all[1], "reason"), HasSubstr("no Python was found"));
    EXPECT_THAT(cli("emit w.json --framework numpy --set n=5", "PATH=/none").out, HasSubstr("np.full([5], 1.0"));
}

} // namespace
} // namespace opscope

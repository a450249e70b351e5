#include "engine/errors.h"
#include "engine/platform/scratch_folder.h"
#include "tests/sweeps/sweeps.h"

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iostream>

namespace opscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Those that this process has started and not yet waited for.
std::vector<pid_t> children() {
    std::vector<pid_t> found;
    for (const fs::path& process : fs::directory_iterator("/proc")) {
        std::string status;
        std::getline(std::ifstream(process / "stat"), status);
        constexpr std::size_t kToParent = std::string_view(") S ").size();
        const std::size_t nameEnd = status.rfind(')');
        if (nameEnd != std::string::npos && std::stoi(status.substr(nameEnd + kToParent)) == getpid()) {
            found.push_back(std::stoi(status));
        }
    }
    return found;
}

FunctionProfile profileOf(const Prepared& run, std::string_view node) {
    const std::vector<FunctionProfile>& rows = run.trace().pipeline.functions;
    return rows.at(static_cast<std::size_t>(std::ranges::find(rows, node, &FunctionProfile::node) - rows.begin()));
}

TEST(Processes, LastAsLongAsTheExecutable) {
    for (const Strategy strategy : {Strategy::Retrace, Strategy::Graph}) {
        Prepared run(sweepOver(5, "x + 1", kInProcesses), strategy);
        const std::vector<pid_t> workers = children();
        EXPECT_EQ(workers.size(), 2);
        run.executable().call(3);
        EXPECT_EQ(children(), workers);
    }
    EXPECT_THAT(children(), testing::IsEmpty());
}

TEST(Processes, DoNotMultiplyWhenNested) {
    const std::string inner = mapspec("z", "w[j] -> z[j]", expr("z", "w + x"), kInProcesses);
    const Prepared run(
        listOf({expr("x", "arange(2)"), expr("w", "arange(3)"), mapspec("y", "x[i] -> y[i]", inner, kInProcesses)}),
        Strategy::Graph);
    EXPECT_EQ(children().size(), 2);
    EXPECT_THAT(run.reasons("y/z"), HasSubstr("runs serially"));
    EXPECT_EQ(profileOf(run, "y/z").executor, "serial");
    EXPECT_EQ(profileOf(run, "y/z").calls, 6);
}

TEST(Processes, OneThatDiesFailsTheCallAndIsReplaced) {
    Prepared run(sweepOver(4, "x * 2", kInProcesses), Strategy::Graph);
    kill(children().at(0), SIGKILL);
    EXPECT_THAT([&] { run.executable().call(); },
                testing::ThrowsMessage<RunError>(testing::AllOf(HasSubstr("node 'y'"), HasSubstr("signal 9"))));
    run.executable().call();
    EXPECT_THAT(run.values(), testing::ElementsAre(0, 2, 4, 6));
}

TEST(Processes, PassMoreThanASocketHolds) {
    const std::string nodes =
        listOf({expr("m", "reshape(arange(3000000), shape=[3, -1])"), expr("all", "m + 1"),
                mapspec("s", "m[i] -> s[i]", expr("z", "m + all[0]"), kInProcesses), expr("y", "max(s, axis=1)")});
    EXPECT_THAT(Prepared(nodes, Strategy::Graph).values(), testing::ElementsAre(1999999, 2999999, 3999999));
}

TEST(Processes, SerializingIsInputAndOutputRatherThanATransfer) {
    const Prepared run(sweepOver(1000, "x + 1", fmt::format(R"({}, "chunk": 250)", kInProcesses)), Strategy::Graph);
    const std::vector<OpTotal>& rows = run.trace().ops;
    EXPECT_EQ(std::ranges::count(rows, SpanKind::Transfer, &OpTotal::kind), 0);
    const auto serialize = std::ranges::find(rows, "serialize", &OpTotal::op);
    ASSERT_NE(serialize, rows.end());
    EXPECT_EQ(serialize->kind, SpanKind::Io);
    EXPECT_GE(serialize->bytes, 2 * 1000 * 4);
}

TEST(Disk, LeavesNoFiles) {
    const TemporaryFolder temporary;
    const Variable variable("TMPDIR", temporary.path());
    for (const char* way : {kWays[1], kWays[3], kWays[5]}) {
        {
            const Prepared run(sweepOver(5, "x + 1", way), Strategy::Graph);
            EXPECT_EQ(run.calls("y", "write result"), 5);
            EXPECT_EQ(run.calls("y", "read result"), 5);
            EXPECT_TRUE(fs::is_empty(*fs::directory_iterator(temporary.path())));
        }
        EXPECT_THROW(Prepared(sweepOver(5, "1 // (x - 3)", way), Strategy::Graph), RunError);
        EXPECT_TRUE(fs::is_empty(temporary.path()));
    }
}

TEST(Disk, OnlyAbandonedFoldersAreSweptUp) {
    const TemporaryFolder temporary;
    const Variable variable("TMPDIR", temporary.path());
    const ScratchFolder inUse;
    const fs::path abandoned = inUse.path().string() + "2";
    fs::create_directories(abandoned / "run");
    removeAbandonedScratchFolders();
    EXPECT_TRUE(fs::exists(inUse.path()));
    EXPECT_FALSE(fs::exists(abandoned));
}

[[noreturn]] void storeUntilInterrupted() {
    static_cast<void>(std::signal(SIGINT, SIG_DFL)); // A shell's background job starts with it ignored.
    const ScratchFolder folder;
    std::ofstream(folder.path() / "0.0") << "result";
    std::cerr << folder.path() << '\n';
    static_cast<void>(std::raise(SIGINT));
    for (;;) {
        pause();
    }
}

TEST(DiskDeathTest, CtrlCRemovesTheFolder) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const TemporaryFolder temporary;
    const Variable variable("TMPDIR", temporary.path());
    EXPECT_EXIT(storeUntilInterrupted(), testing::KilledBySignal(SIGINT), HasSubstr(temporary.path().string()));
    for (const fs::path& left : fs::recursive_directory_iterator(temporary.path())) {
        EXPECT_THAT(left.string(), testing::Not(HasSubstr("opscope-results")));
    }
}

TEST(Disk, RunsWithEmptyKernelsButWorkersDoNot) {
    Prepared onDisk(sweepOver(3, "arange(x * 0 + 2) + x", kWays[1]), Strategy::Graph);
    ASSERT_TRUE(onDisk.executable().recordBranches());
    onDisk.executable().callWithEmptyKernels(2);
    onDisk.executable().call();
    EXPECT_THAT(onDisk.values(), testing::ElementsAre(0, 1, 1, 2, 2, 3));
    for (const char* way : {kOnThreads, kInProcesses}) {
        EXPECT_FALSE(Prepared(sweepOver(3, "x + 1", way), Strategy::Graph).executable().recordBranches());
    }
}

TEST(Profile, CountsTheKernelsOfAllWorkers) {
    constexpr double kSpinNs = 200'000;
    for (const char* way : kWays) {
        for (const Strategy strategy : {Strategy::Eager, Strategy::Retrace, Strategy::Graph}) {
            const Prepared run(sweepOver(10, "spin(x, us=200) + 1", fmt::format(R"({}, "chunk": 4)", way)), strategy);
            SCOPED_TRACE(way);
            const FunctionProfile row = profileOf(run, "y");
            EXPECT_EQ(row.calls, 10);
            EXPECT_EQ(row.tasks, 3);
            EXPECT_GE(row.peakBytes, 40);
            EXPECT_EQ(run.calls("y/z", "spin"), 10);
            EXPECT_EQ(run.trace().isConcurrent, row.executor != "serial");
            // A task's four spins follow one another, however slow or busy the machine is.
            EXPECT_GE(run.trace().kernelBusyNs, 3 * kSpinNs);
            EXPECT_GE(row.wallNs - row.overheadNs, 3 * kSpinNs);
            EXPECT_LE(run.trace().kernelBusyNs, run.trace().wallNs);
        }
    }
}

TEST(Profile, HasARowForEachCallThatIsNotInlined) {
    const std::string call = fmt::format(R"({{"id": "z", "op": "call", "body": {{"nodes": [{}], "outputs": ["r"]}}}})",
                                         expr("r", "sum(arange(5000) + x)"));
    const std::string nodes = listOf({expr("x", "arange(7)"), mapspec("y", "x[i] -> y[i]", call, kWays[0])});
    const Prepared run(nodes, Strategy::Graph);
    EXPECT_EQ(profileOf(run, "y/z").calls, 7);
    EXPECT_GE(profileOf(run, "y/z").peakBytes, 20'000);
    EXPECT_GE(profileOf(run, "y").peakBytes, profileOf(run, "y/z").peakBytes);

    const Prepared vectorized(nodes, Strategy::Vectorized);
    EXPECT_THAT(vectorized.trace().pipeline.functions, testing::IsEmpty());
    EXPECT_EQ(vectorized.calls("y/z/r", "sum"), 1);
}

} // namespace
} // namespace opscope::test

#include "engine/platform/cycle_clock.h"
#include "engine/workload/workload_file.h"
#include "kernels/host/threads.h"
#include "tests/engine/prepared.h"

#include <gmock/gmock.h>

#include <atomic>
#include <csignal>

#include <sys/prctl.h>

namespace {

std::atomic<std::int64_t> g_allocations = 0;

} // namespace

// The sanitizers have a malloc of their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define OPSCOPE_COUNTS_ALLOCATIONS
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name): glibc's names
extern "C" {
void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t bytes);
void* __libc_realloc(void* memory, std::size_t bytes);
void* __libc_memalign(std::size_t alignment, std::size_t bytes);

void* malloc(std::size_t bytes) noexcept {
    ++g_allocations;
    return __libc_malloc(bytes);
}

void* calloc(std::size_t count, std::size_t bytes) noexcept {
    ++g_allocations;
    return __libc_calloc(count, bytes);
}

void* realloc(void* memory, std::size_t bytes) noexcept {
    ++g_allocations;
    return __libc_realloc(memory, bytes);
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
    ++g_allocations;
    return __libc_memalign(alignment, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
#endif

namespace opscope::test {
namespace {

class SteadyState : public testing::Test {
protected:
    void SetUp() override {
#ifndef OPSCOPE_COUNTS_ALLOCATIONS
        GTEST_SKIP() << "allocations are not counted under a sanitizer";
#endif
    }

    /// In three calls after the first two.
    static std::int64_t allocationsOf(const Workload& workload, Strategy strategy) {
        // Which of a pool's threads starts when, and takes its memory, is up to the scheduler.
        const host::ThreadLimit oneThread(1);
        Prepared run(workload, {.strategy = strategy});
        const std::int64_t before = g_allocations;
        run.executable().call(3);
        return g_allocations - before;
    }

    static void expectNone(const Workload& workload) {
        for (const Strategy strategy : {Strategy::Graph, Strategy::Vectorized, Strategy::Fused}) {
            EXPECT_EQ(allocationsOf(workload, strategy), 0) << workload.name << ", " << strategyName(strategy);
        }
    }
};

TEST_F(SteadyState, EagerAllocatesForEachOp) {
    EXPECT_GE(allocationsOf(workloadOf(mapOver("[10, 16]", "row * 2.0 + 1.0")), Strategy::Eager), 3 * 10 * 2);
}

TEST_F(SteadyState, TheBenchmarksAllocateNothing) {
    int workloads = 0;
    for (const auto& file : std::filesystem::directory_iterator("tests/benchmarks/workloads")) {
        expectNone(loadWorkload(file.path()));
        ++workloads;
    }
    EXPECT_GE(workloads, 12);
}

TEST_F(SteadyState, OpsOfEveryKindAllocateNothing) {
    for (const char* formula : {"where(row > 0.5, row, -row)", "sort(row)", "cumsum(row)", "argmax(row)", "row[3:9]",
                                "concat(row, row)", "sum(mask(row, row > 0.5))", "sum(row * row[0])",
                                "mask(row, row > 0.5)", "sum(concat(mask(row, row > 0.5), row))"}) {
        Workload workload = workloadOf(mapOver("[40, 600]", formula));
        workload.name = formula;
        expectNone(workload);
    }
}

TEST_F(SteadyState, BranchesAndLoopsInAMapAllocateNothing) {
    expectNone(workloadOf(R"(
        {"id": "x", "op": "const", "value": [1, 8, 27, 64]},
        {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["start"], "outputs": ["l.1"], "nodes": [
            {"id": "l", "op": "while", "inputs": ["start", 0], "test": "v > 1", "body": {"args": ["v", "n"], "nodes": [
                {"id": "even", "op": "expr", "text": "v % 2 == 0"},
                {"id": "next", "op": "cond", "inputs": ["even"],
                 "then": {"nodes": [{"id": "r", "op": "expr", "text": "v // 2"}], "outputs": ["r"]},
                 "else": {"nodes": [{"id": "r", "op": "expr", "text": "3 * v + 1"}], "outputs": ["r"]}},
                {"id": "more", "op": "expr", "text": "n + 1"}], "outputs": ["next", "more"]}}]}})"));
}

TEST_F(SteadyState, StagesWithoutThreadsAllocateNothing) {
    expectNone(workloadOf(R"(
        {"id": "a", "op": "data.range", "inputs": [4000]},
        {"id": "b", "op": "data.filter", "inputs": ["a"],
         "body": {"args": ["i"], "nodes": [{"id": "r", "op": "expr", "text": "i % 3 > 0"}], "outputs": ["r"]}},
        {"id": "c", "op": "data.batch", "inputs": ["b"], "size": 7},
        {"id": "d", "op": "data.unbatch", "inputs": ["c"]},
        {"id": "e", "op": "data.shuffle", "inputs": ["d"], "buffer": 50},
        {"id": "f", "op": "data.repeat", "inputs": ["e"], "count": 2},
        {"id": "y", "op": "data.collect", "inputs": ["f"]})"));
}

#ifdef __x86_64__
/// Runs `work` where reading the cycle counter, which every clock does, is a fault.
template <class Work>
[[noreturn]] void withoutClocks(const Work& work) {
    (void)std::signal(SIGSEGV, SIG_DFL);
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    work();
    std::_Exit(0);
}

TEST(TracingDeathTest, AnUntracedCallReadsNoClock) {
    if (int mode = 0; prctl(PR_GET_TSC, &mode) != 0 || !kHasSteadyCounter) {
        GTEST_SKIP() << "this system cannot forbid reading the clock";
    }
    for (const Strategy strategy : kHostStrategies) {
        Prepared run(mapOver("[10, 16]", "row - mean(row)"), strategy);
        EXPECT_EXIT(withoutClocks([&] { run.executable().call(); }), testing::ExitedWithCode(0), "");
        EXPECT_EXIT(withoutClocks([&] { run.executable().traceCall(); }), testing::KilledBySignal(SIGSEGV), "");
    }
}
#endif

} // namespace
} // namespace opscope::test

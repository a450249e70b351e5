#include "kernels/host/split_work.h"
#include "kernels/tensor/errors.h"
#include "tests/kernels/kernel_harness.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace opscope::test {
namespace {

using namespace std::chrono_literals;
using host::parallelFor;
using host::ThreadLimit;

TEST(Threads, ParallelForCoversEachItemOnce) {
    const ThreadLimit limit(3);
    for (const std::int64_t count : {0, 1, 7, 1000}) {
        std::vector<std::atomic<int>> visits(static_cast<std::size_t>(count));
        parallelFor(count, 2, [&](std::int64_t begin, std::int64_t end) {
            std::for_each(visits.begin() + begin, visits.begin() + end, [](std::atomic<int>& item) { ++item; });
        });
        EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), count);
    }
}

/// The threads that run `items` items, each of which waits until `expected` threads have arrived.
int threadsSeen(std::int64_t items, std::size_t expected) {
    std::mutex mutex;
    std::condition_variable arrived;
    std::set<std::thread::id> threads;
    parallelFor(items, 1, [&](std::int64_t, std::int64_t) {
        std::unique_lock lock(mutex);
        threads.insert(std::this_thread::get_id());
        arrived.notify_all();
        arrived.wait_for(lock, 20s, [&] { return threads.size() >= expected; });
    });
    return static_cast<int>(threads.size());
}

TEST(Threads, TheInnermostLimitHoldsAndMayExceedTheCores) {
    const int many = host::availableThreads() + 2;
    {
        const ThreadLimit outer(1);
        {
            const ThreadLimit inner(many);
            EXPECT_EQ(host::threadLimit(), many);
            EXPECT_EQ(threadsSeen(many, static_cast<std::size_t>(many)), many);
        }
        EXPECT_EQ(threadsSeen(1000, 1), 1);
        EXPECT_FALSE(host::isWorthThreads(std::int64_t{1} << 40));
    }
    EXPECT_EQ(host::threadLimit(), host::availableThreads());
}

TEST(Threads, AFaultOnAnyThreadReachesTheCaller) {
    const ThreadLimit limit(3);
    Array divisors = randomArray(DType::Int32, {20'000}, 1, 9);
    divisors.values.back() = 0;
    EXPECT_THROW(run(OpCode::Mod, {divisors, divisors}), KernelError);
}

TEST(Threads, ResultsDoNotDependOnTheirNumber) {
    using enum OpCode;
    constexpr std::int64_t kRows = (host::kThreadedWork / 4) + 1;
    const Array tall = randomFloats(DType::Float32, {kRows, 9}, -1, 1);
    const Array wide{tall.dtype, {9, kRows}, tall.values};
    const Array column = randomFloats(tall.dtype, {kRows, 1}, -1, 1);
    const Array matrix = randomFloats(tall.dtype, {150, 150}, -1, 1);
    const Array image = randomFloats(tall.dtype, {2, 40, 40, 4}, -1, 1);
    struct Case {
        OpCode op;
        std::vector<Array> inputs;
        OpAttributes attributes;
    };
    const std::vector<Case> cases{
        {Tanh, {column}},
        {Sub, {tall, column}},
        {Sub, {wide, randomFloats(tall.dtype, {9, 1}, -1, 1)}},
        {Sum, {tall}, {.axisCount = 2}},
        {Std, {tall}, {.axis = 0}},
        {Std, {tall}, {.axis = 1}},
        {Mean, {wide}, {.axis = 0}},
        {ArgMax, {wide}, {.axis = 1}},
        {CumSum, {wide}, {.axis = 0}},
        {Sort, {matrix}, {.axis = 0}},
        {MatMul, {matrix, matrix}},
        {Conv2d, {image, randomFloats(tall.dtype, {3, 3, 4, 8}, -1, 1)}},
        {Transpose, {tall}, {.axes = {1, 0}}},
        {Concat, {column, column}, {.axis = 1}},
        {Gather, {tall, randomArray(DType::Int32, {kRows}, -9, 8)}, {.batchRank = 1}},
        {Update, {tall, randomArray(DType::Int32, {kRows}, -9, 8), vectorOf(tall.dtype, {2})}, {.batchRank = 1}},
        {Uniform, {}, {.shape = {kRows}}},
    };
    for (const Case& each : cases) {
        const ThreadLimit one(1);
        const Array expected = run(each.op, each.inputs, {each.attributes});
        const ThreadLimit several(5);
        EXPECT_TRUE(matches(run(each.op, each.inputs, {each.attributes}), expected)) << opDef(each.op).name;
    }
}

TEST(Threads, ProductsMayRunOnSeveralAtOnce) {
    const ThreadLimit limit(8);
    const Array x = randomFloats(DType::Float32, {70, 70}, -1, 1);
    const Array expected = run(OpCode::MatMul, {x, x});
    parallelFor(64, 1,
                [&](std::int64_t, std::int64_t) { EXPECT_TRUE(matches(run(OpCode::MatMul, {x, x}), expected)); });
}

TEST(Delays, LastAtLeastTheirTime) {
    const TensorType type;
    const OpAttributes attributes{.microseconds = 2000};
    for (const OpCode op : {OpCode::Spin, OpCode::Sleep}) {
        const HostKernel kernel = opDef(op).prepareOnHost({op, attributes, {}, type});
        const auto start = std::chrono::steady_clock::now();
        kernel(nullptr, nullptr);
        EXPECT_GE(std::chrono::steady_clock::now() - start, 2ms);
    }
}

} // namespace
} // namespace opscope::test

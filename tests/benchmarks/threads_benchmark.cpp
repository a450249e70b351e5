// Finds host::kThreadedWork: the number of elements from which `addOnThreads` takes less time than `addOnOneThread`.

#include "kernels/host/element_loops.h"
#include "kernels/host/threads.h"

#include <benchmark/benchmark.h>

#include <vector>

namespace opscope::host {
namespace {

void add(benchmark::State& state, int pieces) {
    const std::int64_t count = state.range(0);
    const std::vector<float> a(static_cast<std::size_t>(count), 1);
    const std::vector<float> b(a.size(), 2);
    std::vector<float> sums(a.size());
    const ElementLoop loop = pointwiseLoops(OpCode::Add, DType::Float32).loops[0];
    while (state.KeepRunning()) {
        parallelFor(count, count / pieces, [&](std::int64_t begin, std::int64_t end) {
            const std::array<const void*, 2> inputs{a.data() + begin, b.data() + begin};
            loop(inputs.data(), sums.data() + begin, end - begin);
        });
        benchmark::ClobberMemory();
    }
}

void addOnOneThread(benchmark::State& state) {
    add(state, 1);
}

void addOnThreads(benchmark::State& state) {
    add(state, 4);
}

BENCHMARK(addOnOneThread)->RangeMultiplier(2)->Range(1 << 13, 1 << 20)->UseRealTime();
BENCHMARK(addOnThreads)->RangeMultiplier(2)->Range(1 << 13, 1 << 20)->UseRealTime();

} // namespace
} // namespace opscope::host

#include "kernels/host/threads.h"

#include "kernels/host/pool_use.h"
#include "kernels/host/split_work.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <vector>

namespace opscope::host {
namespace {

/// oneTBB needs both parts to run more threads than there are cores: an arena with the slots, and leave to fill them.
struct Pool {
    explicit Pool(int count) : threads(count), arena(count) { allowThreads(); }

    void allowThreads() {
        allowance.emplace(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads));
    }

    int threads;
    std::optional<tbb::global_control> allowance;
    tbb::task_arena arena;
};

/// The pool of the innermost ThreadLimit, or null.
std::atomic<Pool*>& currentPool() {
    static std::atomic<Pool*> pool{nullptr};
    return pool;
}

std::atomic<bool> g_isPoolUsed{false};

#ifdef __SANITIZE_THREAD__
constexpr bool kIsRaceChecked = true;
#else
constexpr bool kIsRaceChecked = false;
#endif

/// ThreadSanitizer cannot see how the system's oneTBB orders its threads. With these it needs no suppression.
[[maybe_unused]] void runOnFreshThreads(std::int64_t count, std::int64_t pieces, RangeBody body) {
    std::vector<std::future<void>> others;
    for (std::int64_t piece = 1; piece < pieces; ++piece) {
        others.push_back(std::async(std::launch::async, body, count * piece / pieces, count * (piece + 1) / pieces));
    }
    body(0, count / pieces);
    std::ranges::for_each(others, &std::future<void>::get);
}

void runIsolated(std::int64_t count, std::int64_t grain, RangeBody body) {
    // Reading first keeps the flag's cache line shared.
    if (!g_isPoolUsed.load(std::memory_order_relaxed)) {
        g_isPoolUsed.store(true, std::memory_order_relaxed);
    }
    tbb::this_task_arena::isolate([&] {
        // Were the loop tied to an outer one that fails, it would return early and leave its output half written.
        tbb::task_group_context context(tbb::task_group_context::isolated);
        using Range = tbb::blocked_range<std::int64_t>;
        tbb::parallel_for(
            Range(0, count, static_cast<std::size_t>(grain)),
            [body](const Range& range) { body(range.begin(), range.end()); }, context);
    });
}

} // namespace

int availableThreads() {
    static const int threads = std::max(1, tbb::info::default_concurrency());
    return threads;
}

int threadLimit() {
    const Pool* pool = currentPool().load();
    return pool != nullptr ? pool->threads : availableThreads();
}

struct ThreadLimit::State {
    explicit State(int threads) : pool(threads) {}

    Pool pool;
    Pool* outer = nullptr;
};

ThreadLimit::ThreadLimit(int threads) : m_state(std::make_unique<State>(std::max(1, threads))) {
    m_state->outer = currentPool().exchange(&m_state->pool);
    // oneTBB obeys the smallest allowance alive, where the innermost is meant.
    if (m_state->outer != nullptr) {
        m_state->outer->allowance.reset();
    }
}

ThreadLimit::~ThreadLimit() {
    if (m_state->outer != nullptr) {
        m_state->outer->allowThreads();
    }
    currentPool().store(m_state->outer);
}

bool takePoolUse() {
    return g_isPoolUsed.exchange(false, std::memory_order_relaxed);
}

bool isWorthThreads(std::int64_t work) {
    return work >= kThreadedWork && threadLimit() > 1;
}

void parallelFor(std::int64_t count, std::int64_t grain, RangeBody body) {
    if (count <= 0) {
        return;
    }
    grain = std::max<std::int64_t>(grain, 1);
    if (count <= grain || threadLimit() == 1) {
        body(0, count);
    } else if constexpr (kIsRaceChecked) {
        runOnFreshThreads(count, std::min<std::int64_t>(threadLimit(), (count + grain - 1) / grain), body);
    } else if (Pool* pool = currentPool().load()) {
        pool->arena.execute([&] { runIsolated(count, grain, body); });
    } else {
        runIsolated(count, grain, body);
    }
}

} // namespace opscope::host

#pragma once

#include <cstdint>
#include <memory>

namespace opscope::host {

/// The number of threads that this process may use, by its affinity mask.
int availableThreads();
/// The number of threads that kernels use now.
int threadLimit();

/// Sets the number of threads that kernels and parallel maps use, while it lives. It may exceed the cores.
class ThreadLimit {
public:
    explicit ThreadLimit(int threads);
    ~ThreadLimit();
    ThreadLimit(const ThreadLimit&) = delete;
    ThreadLimit& operator=(const ThreadLimit&) = delete;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// A borrowed callable `void(begin, end)`, which keeps oneTBB out of the headers.
class RangeBody {
public:
    template <class Body>
    RangeBody(const Body& body) // NOLINT(google-explicit-constructor): call sites pass lambdas
        : m_body(&body), m_call([](const void* target, std::int64_t begin, std::int64_t end) {
              (*static_cast<const Body*>(target))(begin, end);
          }) {}

    void operator()(std::int64_t begin, std::int64_t end) const { m_call(m_body, begin, end); }

private:
    const void* m_body;
    void (*m_call)(const void*, std::int64_t, std::int64_t);
};

/// Whether threads repay their start for this much work, counted in float additions over arrays.
bool isWorthThreads(std::int64_t work);

/// Runs `body` on ranges that cover 0 to `count`, on the pool's threads, and rethrows its first exception. No range
/// is split below about `grain` items. A thread that waits here takes up no unrelated task.
void parallelFor(std::int64_t count, std::int64_t grain, RangeBody body);

} // namespace opscope::host

#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace opscope {

/// Threads that wait between jobs, so that a call does not pay for starting them. One thread at a time may use it.
class ThreadTeam {
public:
    /// Has to return rather than throw.
    using Job = std::function<void(std::size_t member)>;

    /// Throws RunError.
    void growTo(std::size_t members);
    /// Runs the job on the first `members` threads, and waits for them all.
    void run(std::size_t members, const Job& job);

private:
    void serve(const std::stop_token& stop, std::size_t member);

    std::mutex m_lock;
    std::condition_variable_any m_hasJob;
    std::condition_variable m_isDone;
    /// By member; null while it has nothing to do.
    std::vector<const Job*> m_jobs;
    std::size_t m_busy = 0;
    std::vector<std::jthread> m_threads;
};

} // namespace opscope

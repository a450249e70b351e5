#include "engine/sweeps/thread_team.h"

#include "engine/errors.h"

#include <algorithm>
#include <system_error>
#include <utility>

namespace opscope {

void ThreadTeam::growTo(std::size_t members) {
    const std::scoped_lock lock(m_lock);
    m_jobs.resize(std::max(members, m_jobs.size()));
    try {
        while (m_threads.size() < members) {
            m_threads.emplace_back(
                [this, member = m_threads.size()](const std::stop_token& stop) { serve(stop, member); });
        }
    } catch (const std::system_error& error) {
        throw RunError("cannot start a thread: " + error.code().message() + "; lower 'workers'");
    }
}

void ThreadTeam::run(std::size_t members, const Job& job) {
    std::unique_lock lock(m_lock);
    std::fill_n(m_jobs.begin(), members, &job);
    m_busy = members;
    m_hasJob.notify_all();
    m_isDone.wait(lock, [&] { return m_busy == 0; });
}

void ThreadTeam::serve(const std::stop_token& stop, std::size_t member) {
    std::unique_lock lock(m_lock);
    while (m_hasJob.wait(lock, stop, [&] { return m_jobs[member] != nullptr; })) {
        const Job& job = *std::exchange(m_jobs[member], nullptr);
        lock.unlock();
        job(member);
        lock.lock();
        if (--m_busy == 0) {
            m_isDone.notify_one();
        }
    }
}

} // namespace opscope

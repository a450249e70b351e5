#pragma once

#include "engine/platform/child_process.h"
#include "engine/sweeps/sweep_protocol.h"

namespace opscope {

/// A body that the workers have been told of.
struct PooledJob {
    std::size_t number = 0;
    /// Kept for a worker that has to be started again.
    std::string definition;
    /// For each site in a worker's trace, the executable's.
    std::vector<SiteId> sites;
};

/// Worker processes, which one thread at a time may use. Whatever finds that one has died throws KernelError.
class ProcessPool {
public:
    /// Null if no body with this key has been added.
    const PooledJob* find(const std::string& key) const;
    /// Has the first `workers` plan the job, and gives the rows that it needs in traces to the runtime.
    const PooledJob& add(std::string key, SweepJob job, std::size_t workers, Runtime& runtime);
    /// Replaces those of the first `workers` that an earlier failure has ended.
    void prepare(const PooledJob& job, std::size_t workers);

    /// For a request that has no answer.
    void tell(std::size_t worker, std::string_view request);
    void ask(std::size_t worker, std::string_view request);
    bool isAnyBusy() const;
    /// The workers whose answers have begun to arrive; none if the time passes first.
    std::vector<std::size_t> waitForAnswers(int timeoutMs) const;
    /// Valid until the next answer is read. Throws the worker's error.
    WireReader readAnswer(std::size_t worker);

    /// After a failure: drops the answers that come soon, and kills the workers that still run a task.
    void abandonTasks() noexcept;

private:
    struct Worker {
        std::unique_ptr<ChildProcess> process;
        std::set<std::size_t> jobs;
        bool isBusy = false;
    };

    /// Gives the last answer, if any worker did not know the job.
    std::optional<PlannedJob> define(const PooledJob& job, std::size_t workers);
    [[noreturn]] void reportDeath(std::size_t worker);

    std::vector<Worker> m_workers;
    std::map<std::string, PooledJob> m_jobs;
    std::size_t m_jobsNumbered = 0;
    std::string m_answer;
};

} // namespace opscope

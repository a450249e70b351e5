#include "engine/sweeps/process_pool.h"

#include "engine/sweeps/sweep_worker.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace opscope {
namespace {

/// Does to the runtime's sites what planning did to a worker's copy, which began as the first `sharedCount` of them.
std::vector<SiteId> adoptSites(const PlannedJob& planned, std::size_t sharedCount, Runtime& runtime) {
    SiteTable& own = runtime.sites();
    std::vector<SiteId> mapping(planned.sites.size());
    const auto mapped = [&](SiteId site) -> SiteId& { return mapping[static_cast<std::size_t>(site)]; };
    mapped(planned.allocationSite) = runtime.allocationSite();
    mapped(planned.releaseSite) = runtime.releaseSite();
    // A part is always newer than its whole.
    for (std::size_t index = 0; index < mapping.size(); ++index) {
        const Site& theirs = planned.sites[static_cast<SiteId>(index)];
        const SiteId site = mapping[index] = index < sharedCount ? static_cast<SiteId>(index) : mapping[index];
        for (const SiteId part : theirs.parts) {
            if (const Site& made = planned.sites[part]; static_cast<std::size_t>(part) >= sharedCount) {
                mapped(part) = own.part(site, made.op, made.kind, made.source);
            }
        }
        if (theirs.isReported) {
            own[site].kind = theirs.kind;
            own[site].reason = theirs.reason;
            own[site].isReported = true;
            own[site].isTimed = theirs.isTimed;
        }
    }
    return mapping;
}

} // namespace

const PooledJob* ProcessPool::find(const std::string& key) const {
    const auto found = m_jobs.find(key);
    return found == m_jobs.end() ? nullptr : &found->second;
}

const PooledJob& ProcessPool::add(std::string key, SweepJob job, std::size_t workers, Runtime& runtime) {
    job.settings.number = m_jobsNumbered++;
    WireWriter definition;
    definition.put(SweepRequest::Define);
    putMessage(definition, job);
    PooledJob pooled{job.settings.number, definition.bytes()};
    if (const std::optional<PlannedJob> planned = define(pooled, workers)) {
        pooled.sites = adoptSites(*planned, job.sites.size(), runtime);
        for (const auto& [site, row] : planned->functions) {
            runtime.functions().declare(site, row);
        }
    }
    return m_jobs[std::move(key)] = std::move(pooled);
}

void ProcessPool::prepare(const PooledJob& job, std::size_t workers) {
    define(job, workers);
}

std::optional<PlannedJob> ProcessPool::define(const PooledJob& job, std::size_t workers) {
    if (!canStartSweepWorkers()) {
        throw KernelError("this program cannot start worker processes, as its main() does not call serveIfSweepWorker");
    }
    m_workers.resize(std::max(workers, m_workers.size()));
    std::optional<PlannedJob> planned;
    try {
        for (std::size_t index = 0; index < workers; ++index) {
            Worker& worker = m_workers[index];
            if (!worker.process) {
                worker.process =
                    std::make_unique<ChildProcess>(thisProgram(), std::vector<std::string>{kSweepWorkerFlag});
            }
            if (!worker.jobs.contains(job.number)) {
                ask(index, job.definition);
            }
        }
        for (std::size_t index = 0; index < workers; ++index) {
            if (m_workers[index].isBusy) {
                WireReader answer = readAnswer(index);
                planned = getPlannedJob(answer);
                m_workers[index].jobs.insert(job.number);
            }
        }
    } catch (...) {
        abandonTasks();
        throw;
    }
    return planned;
}

void ProcessPool::tell(std::size_t worker, std::string_view request) {
    if (!m_workers[worker].process->channel().send(request)) {
        reportDeath(worker);
    }
}

void ProcessPool::ask(std::size_t worker, std::string_view request) {
    tell(worker, request);
    m_workers[worker].isBusy = true;
}

bool ProcessPool::isAnyBusy() const {
    return std::ranges::any_of(m_workers, &Worker::isBusy);
}

std::vector<std::size_t> ProcessPool::waitForAnswers(int timeoutMs) const {
    std::vector<std::size_t> busy;
    std::vector<MessageChannel> channels;
    for (std::size_t index = 0; index < m_workers.size(); ++index) {
        if (m_workers[index].isBusy) {
            busy.push_back(index);
            channels.push_back(m_workers[index].process->channel());
        }
    }
    std::vector<std::size_t> ready = MessageChannel::waitForAny(channels, timeoutMs);
    for (std::size_t& position : ready) {
        position = busy[position];
    }
    return ready;
}

WireReader ProcessPool::readAnswer(std::size_t worker) {
    // Half an answer would garble the next, so the worker is out of the pool until all has come.
    Worker reading = std::exchange(m_workers[worker], {});
    const bool hasAnswered = reading.process->channel().receive(m_answer);
    reading.isBusy = false;
    m_workers[worker] = std::move(reading);
    if (!hasAnswered) {
        reportDeath(worker);
    }
    WireReader reader(m_answer);
    throwIfFailed(reader);
    return reader;
}

void ProcessPool::abandonTasks() noexcept {
    // About what it costs to start a worker again.
    constexpr int kPatienceMs = 50;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(kPatienceMs);
    while (isAnyBusy() && std::chrono::steady_clock::now() < deadline) {
        try {
            for (const std::size_t worker : waitForAnswers(kPatienceMs)) {
                readAnswer(worker);
            }
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the first error is on its way
        }
    }
    for (Worker& worker : m_workers) {
        if (worker.isBusy) {
            worker = {};
        }
    }
}

void ProcessPool::reportDeath(std::size_t worker) {
    const Worker dead = std::exchange(m_workers[worker], {});
    throw KernelError(fmt::format("its worker process {} {}", dead.process->id(), dead.process->stop()));
}

} // namespace opscope

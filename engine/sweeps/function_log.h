#pragma once

#include "engine/execute/planner.h"

#include <set>

namespace opscope {

/// What runs of one mapspec or call node add up to, with the probes still in it.
struct FunctionTotals {
    SiteId site{};
    std::int64_t calls = 0;
    std::int64_t tasks = 0;
    std::int64_t ticks = 0;
    std::int64_t busyTicks = 0;
    /// The separate stretches that make up `busyTicks`.
    std::int64_t stretches = 0;
    /// Those stretches, and every other probe that the wall time holds.
    std::int64_t probes = 0;
    double processorNs = 0;
    /// The probes in `processorNs`.
    std::int64_t processorProbes = 0;
    std::int64_t peakBytes = 0;

    void add(const FunctionTotals& other);
};

/// The record of one step. A step runs on one thread at a time, so it needs no lock.
struct FunctionTally {
    FunctionTotals totals;
    /// Other threads of this process may run beside it, so the process's processor time is not its own.
    bool isInWorker = false;
    /// Its kernels may run on other lanes than its own.
    bool spreads = false;
    /// Its last run was too short to ask the system for its processor time.
    bool isBrief = false;
    std::vector<Tensor*> outputs;
};

/// Records one run of a step in a traced call.
class FunctionRun {
public:
    FunctionRun(Lane& lane, FunctionTally& tally);
    ~FunctionRun();
    FunctionRun(const FunctionRun&) = delete;
    FunctionRun& operator=(const FunctionRun&) = delete;

    /// For a run that has given its outputs.
    void count(std::int64_t calls, std::int64_t tasks);

private:
    struct Reading {
        Tracer::Running lane;
        std::int64_t spans = 0;
        std::int64_t busyTicks = 0;
        std::int64_t stretches = 0;
    };

    Reading read() const;
    std::int64_t readProcessorNs() const;

    Tracer& m_tracer;
    FunctionTally& m_tally;
    std::int64_t m_liveBytes;
    std::int64_t m_processorNs;
    Reading m_before;
    std::int64_t m_start = 0;
};

/// What the mapspec and call nodes of one executable record in a traced call.
class FunctionLog {
public:
    /// Forgets the steps of the last plan.
    void startPlan();
    /// `row` holds what is known before it runs. Null for a node with work on an accelerator, which goes on after
    /// the node has returned.
    FunctionTally* add(Planner& planner, const Node& node, FunctionProfile row = {});

    const std::map<SiteId, FunctionProfile>& rows() const { return m_rows; }
    /// For a node that only worker processes have planned.
    void declare(SiteId site, FunctionProfile row) { m_rows.emplace(site, std::move(row)); }

    void startTrace();
    /// One for each step, and those of worker processes.
    std::vector<FunctionTotals> totals() const;
    /// What a worker process has recorded of the nodes in its body.
    void absorb(const std::vector<FunctionTotals>& totals);
    /// Adds a row for each node, and takes the cost of recording them out of the trace's gaps.
    void finishTrace(CallTrace& trace, const Tracer& caller, const ProbeCost& probe);

private:
    std::map<SiteId, FunctionProfile> m_rows;
    std::deque<FunctionTally> m_tallies;
    std::map<SiteId, FunctionTotals> m_absorbed;
    /// Outlasts a plan, as retrace makes one for each call.
    std::set<SiteId> m_briefSites;
};

} // namespace opscope

#pragma once

#include "engine/sweeps/grid.h"
#include "engine/sweeps/sweep_results.h"

namespace opscope {

/// What the step of a mapspec shares with its executor.
struct SweepWork {
    const Node& node;
    const SweepDetail& sweep;
    Grid grid;
    SweepResults results;
    /// Under disk storage: the folder of this run's files, and the site of writing them.
    std::string folder;
    SiteId storeSite{};

    bool isOnDisk() const { return sweep.storage == Storage::Disk; }
};

/// Runs all tasks of the grid, and leaves each result in its place or in its file.
class SweepExecutor {
public:
    SweepExecutor() = default;
    virtual ~SweepExecutor() = default;
    SweepExecutor(const SweepExecutor&) = delete;
    SweepExecutor& operator=(const SweepExecutor&) = delete;

    virtual void run(Lane& lane) = 0;
};

/// The work has to outlive these.
std::unique_ptr<SweepExecutor> makeSerialExecutor(Planner& planner, SweepWork& work);
std::unique_ptr<SweepExecutor> makeThreadExecutor(Planner& planner, SweepWork& work, std::size_t workers);
std::unique_ptr<SweepExecutor> makeProcessExecutor(Planner& planner, SweepWork& work, std::size_t workers);

/// A row of the mapspec for work that is no kernel.
SiteId overheadSite(const Planner& planner, const Node& node, std::string_view op, SpanKind kind);

} // namespace opscope

#pragma once

#include "engine/devices/device_set.h"
#include "engine/execute/tracer.h"
#include "engine/platform/cycle_clock.h"

namespace opscope {

/// What the clocks recorded in one call.
struct TracedCall {
    /// The calling lane first.
    const std::vector<Tracer>& tracers;
    const KernelActivity& activity;
    /// One for each accelerator.
    std::vector<DeviceTrace> deviceTraces;
    /// Shortly before the start, to lay the devices' times over the host's.
    ClockReading clocks;
    std::int64_t startTicks = 0;
    std::int64_t endTicks = 0;
    ProbeCost probe;
};

/// One row for each site that is reported, with no counts or times yet.
std::vector<OpTotal> rowsOf(const SiteTable& sites, const DeviceSet& devices, const std::string& runDevice);

/// Adds up the lanes and devices into `rows`, takes the probes' cost out, and keeps at most `eventCap` events.
CallTrace summarize(const TracedCall& call, const SiteTable& sites, std::vector<OpTotal> rows, std::size_t eventCap);

} // namespace opscope

#pragma once

#include "engine/measure/round.h"
#include "engine/platform/system_info.h"

namespace opscope {

/// What is timed, with the clock that times it. Tests script both.
class Subject {
public:
    Subject() = default;
    virtual ~Subject() = default;
    Subject(const Subject&) = delete;
    Subject& operator=(const Subject&) = delete;

    /// As those of Executable, `times` times in a row.
    virtual void call(std::int64_t times) = 0;
    virtual void callWithEmptyKernels(std::int64_t times) = 0;
    virtual bool recordBranches() = 0;
    virtual CallTrace traceCall() = 0;
    /// The same, with the first events of each lane.
    virtual CallTrace traceCallWithEvents() { return traceCall(); }
    /// Whether such a call is wanted even if it runs no stream.
    virtual bool keepsTimeline() const { return false; }

    /// As timeYardstickNs(). Nothing if the subject runs on no real core.
    virtual std::optional<double> timeYardstick() { return std::nullopt; }

    virtual double nowNs() = 0;
    virtual ResourceUsage usage() = 0;
};

/// Warms up, traces and times a subject that has been called once already, which took `firstCallNs`. It leaves out
/// what will not fit into `budgetNs`, but always takes one sample.
Timings sampleRound(Subject& subject, double firstCallNs, double budgetNs, OverheadMethod method);

} // namespace opscope

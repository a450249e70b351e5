#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opscope {

/// One lane's part in a stage's work.
struct StageShare {
    /// As TraceEvent::lane.
    std::int32_t lane = 0;
    std::int64_t elements = 0;
    double ownNs = 0;
};

/// One stage of a stream over one call. Times are summed over its threads, less the probes' cost, so noise can
/// make a tiny one negative.
struct StageProfile {
    std::string node;
    std::string op;
    /// The index of the stage that reads it, which comes earlier; -1 for a sink. A stream that has several consumers
    /// has rows for each.
    std::int32_t consumer = -1;
    /// It is the end of a stream that the body of its consumer gives, rather than that stage's input.
    bool isInBody = false;
    /// How many threads ran it at once, at most.
    int workers = 1;
    /// That it gave; for a sink, that it took.
    std::int64_t elements = 0;
    /// In its own work, which includes its body and its reading.
    double ownNs = 0;
    /// Waiting for an element: on a queue, or while earlier stages made one on the same thread.
    double starvedNs = 0;
    /// Waiting for room in its own queue.
    double blockedNs = 0;
    /// 0 for a stage without a queue.
    std::int64_t queueCapacity = 0;
    /// The mean number of elements that its consumer found waiting.
    double queueFill = 0;
    std::vector<StageShare> shares;
};

enum class StageState : std::uint8_t { Working, Starved, Blocked };

/// A stretch in which one lane worked for a stage, or waited on a queue for it. Those of a lane do not overlap.
struct StageEvent {
    /// Indexes PipelineProfile::stages.
    std::int32_t stage = 0;
    std::int32_t lane = 0;
    StageState state = StageState::Working;
    double startNs = 0;
    double durationNs = 0;
};

/// One mapspec or call node over one call of the workload, as pipefunc profiles a function.
struct FunctionProfile {
    std::string node;
    /// Both are empty for a call.
    std::string executor;
    std::string storage;
    int workers = 1;
    /// Runs of the body, and the tasks that they were handed out in.
    std::int64_t calls = 0;
    std::int64_t tasks = 0;
    double wallNs = 0;
    /// The part of `wallNs` in which none of its kernels was running, in any thread or process.
    double overheadNs = 0;
    /// Processor time, of its worker threads and processes too.
    double cpuNs = 0;
    /// The most tensor memory that it added to what was live when it began, in worker processes too.
    std::int64_t peakBytes = 0;
};

/// What a traced call records about streams and sweeps. The rows of one Executable are the same on every call.
struct PipelineProfile {
    std::vector<StageProfile> stages;
    std::vector<StageEvent> events;
    /// Each lane keeps its first events, up to a cap.
    std::int64_t droppedEvents = 0;
    std::vector<FunctionProfile> functions;
};

} // namespace opscope

#pragma once

#include "engine/execute/call_trace.h"
#include "engine/execute/executable.h"
#include "engine/store/recording.h"
#include "engine/store/session.h"

#include <cstdint>
#include <string>
#include <vector>

namespace opscope {

enum class OverheadMethod : std::uint8_t {
    /// The first round of a point chooses, and the later ones keep to its choice.
    Undecided,
    /// The gaps between the kernels of traced calls.
    Traced,
    /// The same plan with kernels that return at once.
    EmptyKernels,
    /// The untraced time, less that in which an accelerator's own records show a kernel running.
    DeviceTimed,
    None,
};

/// A point that runs in Python.
struct ScriptRequest {
    /// Empty for a point of Opscope's own.
    std::string series;
    std::string python;
    /// That of a user's own function.
    std::string file;
};

/// What a worker is asked for: one round of one point.
struct RoundRequest {
    Params params;
    Strategy strategy = Strategy::Graph;
    std::string device = "cpu";
    int threads = 1;
    bool startsOnHost = false;
    bool isPlacementStrict = false;
    bool logsPlacement = false;
    std::int64_t memoryCapBytes = kNoMemoryCap;
    /// What is left of the point's time budget.
    double budgetNs = 0;
    OverheadMethod overheadMethod = OverheadMethod::Undecided;
    /// Compares the outputs with the reference that the worker holds for these parameters. If it holds none and
    /// no accelerator is used, they become the reference.
    bool checksOutputs = false;
    /// False for a single call that only serves to make the reference. It ignores the nodes' devices.
    bool takesSamples = true;
    /// The most events that a first round keeps for the timeline.
    std::size_t timelineEvents = 0;
    /// It takes the place of the strategy.
    ScriptRequest script;
};

/// Timings of batches of calls, divided by the size of the batch.
struct Samples {
    std::int64_t callsPerSample = 1;
    std::vector<double> timesNs;
};

/// The raw figures of one round.
struct Timings {
    Samples calls;
    /// Each was taken right after the sample of `calls` with the same index.
    Samples emptyCalls;
    /// The yardstick's time before each sample of `calls`, and after the last.
    std::vector<double> yardstickNs;
    /// The mean of `tracedCalls` calls, without single events of ops. For a script, only where its ops went.
    CallTrace trace;
    int tracedCalls = 0;
    /// Of the one call that the trace's stage events are from. Only a first round has them.
    double lanesWallNs = 0;
    /// That call, with the events of its ops too. It does not leave the worker.
    CallTrace recordedCall;

    OverheadMethod overheadMethod = OverheadMethod::None;
    /// Why the method is None.
    std::string overheadReason;

    double pageFaultsPerCall = 0;
    /// Processor time over wall time, during the samples of `calls`.
    double busyThreads = 0;
};

struct RoundResult {
    PointStatus status = PointStatus::Ok;
    std::string reason;
    std::string failedNode;

    double setupNs = 0;
    int compiledKernels = 0;
    int cachedKernels = 0;
    std::vector<std::string> placementLog;
    /// The strategy that the outputs were compared with.
    std::string checkedAgainst;
    std::string checkNote;
    /// The worker now holds a reference for these parameters.
    bool holdsReference = false;
    /// The worker's process cannot use the device again.
    bool isDeviceLost = false;
    Timings timings;
    /// Only from a first round.
    Recording recording;

    std::int64_t process = 0;
    /// All that the round took, but for making its recording.
    double elapsedNs = 0;
};

} // namespace opscope

#pragma once

#include "engine/workload/workload.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

enum class SessionId : std::int64_t {};
enum class PointId : std::int64_t {};

enum class SessionStatus : std::uint8_t { Running, Finished, Interrupted };
/// Whether Opscope measured a session, or read it from another profiler's trace.
enum class SessionOrigin : std::uint8_t { Measured, Trace };
enum class PointStatus : std::uint8_t { Ok, Skipped, Timeout, Failed, Mismatch };

std::string_view statusName(SessionStatus status);
std::string_view statusName(PointStatus status);
std::string_view originName(SessionOrigin origin);
/// Each throws InputError for a name that the functions above do not give.
SessionOrigin parseSessionOrigin(std::string_view name);
SessionStatus parseSessionStatus(std::string_view name);
PointStatus parsePointStatus(std::string_view name);

struct SessionSummary {
    SessionId id{};
    std::string name;
    /// The workload's name.
    std::string workload;
    /// ISO 8601, in UTC.
    std::string started;
    SessionStatus status = SessionStatus::Running;
    SessionOrigin origin = SessionOrigin::Measured;
    std::string notes;
    /// In alphabetical order.
    std::vector<std::string> tags;
    bool isDeleted = false;
};

/// Something about the machine or the program that may have spoiled a session's timings.
struct Disturbance {
    /// "load", "steal", "power_saving", "throttling" or "debug_build".
    std::string kind;
    /// One sentence, with the figure that was seen.
    std::string text;

    bool operator==(const Disturbance&) const = default;
};

/// A figure with its 95% interval.
struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;
};

struct CallCounts {
    std::int64_t kernels = 0;
    std::int64_t launches = 0;
    std::int64_t transfers = 0;
    std::int64_t transferBytes = 0;
    std::int64_t syncs = 0;
};

/// The time that one kind of overhead, such as "allocation", takes in a call.
struct OverheadPart {
    std::string kind;
    /// Nothing where it is too small to tell from the noise.
    std::optional<double> totalNs;
};

/// One strategy on one device at one set of parameter values. Only a point that is Ok has figures.
struct Point {
    PointId id{};
    std::string strategy;
    std::string device;
    int threads = 1;
    /// "resident" or "host".
    std::string data;
    Params params;
    /// In the workload's top-level sources.
    std::int64_t inputElements = 0;

    PointStatus status = PointStatus::Ok;
    std::string reason;
    /// The node that a failure names.
    std::string failedNode;
    /// More rounds are to come, or were cut off.
    bool isProvisional = false;
    /// Why no more rounds were taken: "tight", "rounds" or "budget".
    std::string stopReason;
    /// The strategy that its outputs were compared with; nothing if it is the simplest affordable one itself.
    std::string checkedAgainst;
    /// Why some of its outputs could not be compared.
    std::string checkNote;

    std::optional<Estimate> timeNs;
    std::int64_t samples = 0;
    int rounds = 0;
    std::optional<Estimate> overheadNs;
    /// overheadNs over timeNs. Drift between rounds moves both alike, so this interval is the one to plot for a share.
    std::optional<Estimate> overheadShare;
    std::string overheadMethod;
    /// Why there is no overhead.
    std::string overheadReason;
    /// Read from the point's ops, not stored apart.
    std::vector<OverheadPart> overheadParts;
    /// What the probes of one traced call cost. It has been taken out of the ops' times.
    std::optional<double> probeNs;
    /// Worked out on reading, since any later point can change it.
    std::optional<double> excessNs;
    /// From the first round, with the number of kernels that it compiled and that it found in the cache.
    std::optional<double> setupNs;
    int compiledKernels = 0;
    int cachedKernels = 0;
    std::optional<std::int64_t> peakBytes;
    /// In one call.
    std::optional<double> pageFaults;
    /// Processor time over wall time and threads.
    std::optional<double> utilisation;
    /// All zero unless the point is traced.
    CallCounts counts;

    /// False where the time budget left no room for a traced call.
    bool isTraced() const { return probeNs.has_value(); }
};

/// One row of the `ops` view. A row without a node belongs to the call as a whole.
struct OpRecord {
    std::string node;
    std::string op;
    std::string kind;
    std::string requestedDevice;
    std::string device;
    std::string reason;
    std::int64_t calls = 0;
    std::optional<double> totalNs;
    /// What it adds to the call's overhead: its time in which no kernel was running. Nothing for a kernel.
    std::optional<double> exposedNs;
    /// For a transfer: the bytes of all its calls, and the node whose value it moves to `node`.
    std::int64_t bytes = 0;
    std::string source;
};

struct Session {
    SessionSummary summary;
    /// With the parameters and the sweep that were run.
    Workload workload;
    JsonObject settings;
    JsonObject machine;
    /// The points that have a result or a reason so far.
    std::vector<Point> points;
    int plannedPoints = 0;
    std::vector<Disturbance> disturbances;
};

} // namespace opscope

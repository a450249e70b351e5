#pragma once

#include "engine/workload/workload.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

enum class SessionId : std::int64_t {};
enum class PointId : std::int64_t {};

enum class SessionStatus : std::uint8_t { Running, Finished, Interrupted };
enum class PointStatus : std::uint8_t { Ok, Skipped, Timeout, Failed, Mismatch };

std::string_view statusName(SessionStatus status);
std::string_view statusName(PointStatus status);

struct SessionSummary {
    SessionId id{};
    std::string name;
    /// The workload's name.
    std::string workload;
    /// ISO 8601, in UTC.
    std::string started;
    SessionStatus status = SessionStatus::Running;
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

/// One strategy on one device at one set of parameter values.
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

    std::optional<Estimate> timeNs;
    std::int64_t samples = 0;
    std::optional<Estimate> overheadNs;
    std::string overheadMethod;
    /// Why there is no overhead.
    std::string overheadReason;
    std::optional<double> excessNs;
    std::optional<double> setupNs;
    std::optional<std::int64_t> peakBytes;
    CallCounts counts;
};

/// One row of the `ops` view.
struct OpRecord {
    std::string node;
    std::string op;
    std::string kind;
    std::string requestedDevice;
    std::string device;
    std::string reason;
    std::int64_t calls = 0;
    std::optional<double> totalNs;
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
};

} // namespace opscope

#pragma once

#include "engine/store/session.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

enum class Measure : std::uint8_t {
    Time,          ///< of one call, in ns
    OverheadShare, ///< overhead over time, where 1 is all of it
    OverheadTime,  ///< in ns
    Excess,        ///< time less that of the fastest series at the same size, in ns
};

struct SeriesPoint {
    PointId id{};
    double x = 0;
    bool isProvisional = false;
    Estimate timeNs;
    std::optional<Estimate> overheadNs;
    std::optional<Estimate> overheadShare;
    /// The time of the fastest series at this x.
    double fastestNs = 0;

    /// Nothing where overhead was not measured.
    std::optional<Estimate> estimate(Measure measure) const;
};

/// One way of running the workload, along the x axis.
struct Series {
    std::string strategy;
    /// The strategy, and whatever else tells this series from the others.
    std::string label;
    /// 0 is the host, and the session's accelerators count from 1.
    int device = 0;
    /// Counts the series of one strategy on one device.
    int variant = 0;
    /// Counts the combinations of the word parameters that are drawn as series.
    int words = 0;
    /// By rising x.
    std::vector<SeriesPoint> points;
};

/// Points that have no figure, for one reason.
struct Omission {
    /// Their labels.
    std::vector<std::string> series;
    /// "skipped at n = 4,096".
    std::string what;
    std::string reason;
    bool isFailure = false;
};

/// One line through a sweep of several parameters.
struct SweepSlice {
    /// The parameter along x; by default the numeric one with the most values.
    std::string param;
    /// The values of the others; by default the workload's own, or else their first. A parameter that holds words,
    /// such as an executor, gives a series for each of them unless it has a value here.
    Params fixed;
    /// Empty for all.
    std::string strategy;
};

struct ScalingAxis {
    /// "input elements", or a parameter's name.
    std::string title;
    bool isLogarithmic = true;
    /// The values of a parameter that is no number. They stand at x = 0, 1, 2 and so on.
    std::vector<std::string> words;
};

struct Scaling {
    /// With the defaults filled in.
    SweepSlice slice;
    ScalingAxis axis;
    /// What a call starts from and ends with, in words.
    std::string dataMode;
    std::vector<Series> series;
    std::vector<Omission> omissions;
    /// The labels of the series' devices, by Series::device.
    std::map<int, std::string> devices;
};

/// The x axis is the number of input elements where that follows the parameter, and else the parameter.
Scaling scalingOf(const Session& session, const SweepSlice& wanted = {});

/// Whether the axis sweeps a word parameter.
bool holdsWords(const SweepAxis& axis);

const Point* findPoint(const Session& session, PointId id);
/// The point to show before the user picks one: the simplest strategy, as near the workload's own parameters as may be,
/// and on an accelerator, where there is more to see.
const Point* defaultPoint(const Session& session);
/// "graph on cpu at n = 4,096".
std::string pointCaption(const Session& session, const Point& point);
/// "4,096".
std::string groupedDigits(std::int64_t number);

} // namespace opscope

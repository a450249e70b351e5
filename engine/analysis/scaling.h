#pragma once

#include "engine/store/session.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

enum class Measure : std::uint8_t {
    Time,             ///< of one call, in ns
    OverheadShare,    ///< overhead over time, where 1 is all of it
    OverheadTime,     ///< in ns
    Excess,           ///< time less that of the fastest series at the same size, in ns
    TimePerElement,   ///< of the inputs, in ns
    TimePerIteration, ///< of maps and mapspecs, in ns
    Throughput,       ///< input elements a second
    SpeedUp,          ///< the baseline's time at the same size, over this one
    PeakMemory,       ///< in bytes
};

/// What x counts.
enum class SizeUnit : std::uint8_t { Parameter, Elements, Bytes };

struct SeriesPoint {
    PointId id{};
    double x = 0;
    bool isProvisional = false;
    Estimate timeNs;
    std::optional<Estimate> overheadNs;
    std::optional<Estimate> overheadShare;
    /// The time of the fastest series at this x.
    double fastestNs = 0;
    std::int64_t elements = 0;
    std::optional<std::int64_t> peakBytes;
    /// Its interval runs between the ratios of the two intervals' far ends, so it errs on the wide side.
    std::optional<Estimate> speedUp;
    /// The label of the series that took `fastestNs`.
    std::string fastest;
    /// 0 until IterationCounts adds it.
    std::int64_t iterations = 0;

    /// Nothing where it was not measured, the inputs have no elements, there are no iterations, or the baseline has no
    /// time.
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
    /// Counts the ways of one framework, and the user's own functions. Nothing for a series of Opscope's own.
    std::optional<int> way;
};

/// A point that has no time.
struct MissingPoint {
    PointId id{};
    double x = 0;
    /// The label of its series, which may have no other points.
    std::string series;
    PointStatus status = PointStatus::Skipped;
    std::string reason;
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
    /// By default elements. It is the parameter wherever the size of the inputs does not follow that.
    SizeUnit unit = SizeUnit::Elements;
    /// The label of the series that speed-ups are over; by default the first.
    std::string baseline;
};

struct ScalingAxis {
    /// "input elements", or a parameter's name.
    std::string title;
    bool isLogarithmic = true;
    /// The values of a parameter that is no number. They stand at x = 0, 1, 2 and so on.
    std::vector<std::string> words;
    SizeUnit unit = SizeUnit::Parameter;
    /// Whether elements and bytes can stand for the parameter.
    bool sizeFollows = false;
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
    std::vector<MissingPoint> missing;
    /// As frameworksOf() gives them.
    std::string frameworks;
};

/// Bytes are not stored, so they come from checking the workload again. Throws an InputError if that fails.
Scaling scalingOf(const Session& session, const SweepSlice& wanted = {});

/// Whether the axis sweeps a word parameter.
bool holdsWords(const SweepAxis& axis);

} // namespace opscope

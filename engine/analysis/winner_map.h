#pragma once

#include "engine/analysis/scaling.h"

#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// A series that takes part in a map.
struct Rival {
    std::string label;
    std::string strategy;
    /// Counts the rivals of one strategy.
    int variant = 0;
};

struct Finish {
    /// Its place in WinnerMap::rivals.
    std::size_t rival = 0;
    PointId id{};
    Estimate timeNs;
    bool isProvisional = false;
    /// It is the fastest, or its interval overlaps that of the fastest.
    bool isLeader = false;
};

struct WinnerCell {
    /// The fastest first.
    std::vector<Finish> finishes;
    std::vector<MissingPoint> missing;

    /// More than one is a tie.
    std::size_t leaders() const;
    /// The time of the second over that of the first; nothing for a tie or a lone finisher.
    std::optional<double> margin() const;
    bool holds(PointId point) const;
};

/// The fastest series at each pair of values of two swept parameters.
struct WinnerMap {
    /// With the parameter across, and the values of those that are on neither axis.
    SweepSlice slice;
    std::string upParam;
    /// In the order of the sweep, but rising where they are numbers.
    JsonList acrossValues;
    JsonList upValues;
    std::vector<Rival> rivals;
    /// By row, and then by column.
    std::vector<std::vector<WinnerCell>> cells;
    /// As conditionsOf() gives them.
    std::string conditions;
};

/// The parameters that have two values or more.
std::vector<std::string> mappableParams(const Sweep& sweep);

/// Nothing unless two parameters are swept. By default the second is the numeric one with the most values.
std::optional<WinnerMap> winnerMapOf(const Session& session, const SweepSlice& wanted = {},
                                     const std::string& upParam = {});

} // namespace opscope

#pragma once

#include "engine/store/session.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// The kind of the time that no row of the trace accounts for.
inline constexpr std::string_view kUnattributed = "unattributed";
/// The kind of the one part of a call that ran in Python.
inline constexpr std::string_view kInPython = "in_python";

struct TimePart {
    /// As in OpRecord, or kUnattributed.
    std::string kind;
    std::string node;
    /// Empty for a part that is no single op's.
    std::string op;
    double ns = 0;
};

/// The time of one point's call, in parts.
struct TimeStack {
    PointId id{};
    std::string label;
    PointStatus status = PointStatus::Ok;
    bool isProvisional = false;
    /// The median with tracing off. Nothing, and no parts, unless the point is Ok.
    std::optional<double> callNs;
    /// Kernels first, then the kinds of overhead, and last what is unattributed. They come from traced calls and are
    /// never scaled, so together they are the call's time or more.
    std::vector<TimePart> parts;
    /// Why there is no time, or how to read the parts.
    std::string note;

    double partsNs() const;
};

TimeStack stackOf(const Point& point, const std::vector<OpRecord>& ops);
/// In the order of the parts.
std::vector<OverheadPart> totalsByKind(const TimeStack& stack);

/// The stacks round one point.
struct Breakdown {
    /// Of `bySize`; empty if nothing is swept.
    std::string param;
    /// The points that differ from it in that parameter alone.
    std::vector<TimeStack> bySize;
    /// The points with its parameters.
    std::vector<TimeStack> byStrategy;
    /// What the stacks of each list share: "graph on cpu, w = 4", and "n = 4,096, w = 4".
    std::string seriesCaption;
    std::string sizeCaption;
};

using OpsReader = std::function<std::vector<OpRecord>(PointId)>;
/// The parameter is by default the numeric one with the most values.
Breakdown breakdownOf(const Session& session, const Point& point, const OpsReader& readOps,
                      std::string_view param = {});

/// Those that have time in any stack, in the order of the parts.
std::vector<std::string> kindsIn(const Breakdown& breakdown);

} // namespace opscope

#pragma once

#include "engine/compare/comparison.h"

#include <span>

namespace opscope {

/// One baseline against each of the other sessions.
using Comparisons = std::span<const Comparison>;

/// Where a pair of points is found among Comparisons.
struct PairPlace {
    std::size_t comparison = 0;
    std::size_t point = 0;

    const ComparedPoint& in(Comparisons comparisons) const { return comparisons[comparison].points[point]; }
    bool operator==(const PairPlace&) const = default;
};

std::vector<PairPlace> pairsOf(Comparisons comparisons);
/// The first that has the point on either side.
std::optional<PairPlace> pairWith(Comparisons comparisons, PointId point);
/// Of those that are faster or slower, the one whose ratio is furthest from 1.
std::optional<PairPlace> mostChangedPair(Comparisons comparisons);

/// Whether the ratio that is judged reads otherwise than that of the medians.
bool isAdjusted(const ComparedPoint& pair);
bool isAdjusted(Comparisons comparisons);

/// What to compare a session with until the user says, the older first: the one before it of the same workload, or else
/// the one after. A trace goes with a trace of any name. `sessions` has the newest first. Empty if there is none.
std::vector<SessionId> defaultPartners(std::span<const SessionSummary> sessions, const SessionSummary& session);

/// "#3".
std::string sessionNumber(const SessionSummary& session);
/// "#3 nightly".
std::string sessionLabel(const SessionSummary& session);
/// False where too little was measured to bound it.
bool hasInterval(const Estimate& estimate);
/// "1.25×".
std::string ratioText(double ratio);
/// "+1.2 µs" or "−85 ns".
std::string signedDuration(double ns);
/// "1 µs → 1.25 µs, 1.25× (1.21× to 1.29×): slower", with the adjusted ratio too if there is one.
std::string outcomeText(const ComparedPoint& pair);

} // namespace opscope

#pragma once

#include "engine/compare/differences.h"
#include "engine/compare/series_filter.h"

#include <optional>
#include <string>
#include <vector>

namespace opscope {

class SessionReader;

enum class Verdict : std::uint8_t { Faster, Slower, Same, Inconclusive };

std::string_view verdictName(Verdict verdict);

inline constexpr double kDefaultMinimumEffect = 0.15;

struct CompareOptions {
    /// A change of less than this share of the time is no change.
    double minimumEffect = kDefaultMinimumEffect;
    /// Points are partners if they agree in all that neither filter names. So with none, like goes with like.
    SeriesFilter before;
    SeriesFilter after;
};

/// Two points that both have a time.
struct ComparedPoint {
    Point before;
    Point after;
    /// The median after over the median before.
    double measuredRatio = 1;
    /// What the verdict is judged on: the ratio at an equal pace of the machine. Views call it the adjusted ratio.
    /// Its interval is corrected for the number of points, and has no width if there were too few rounds for one.
    Estimate ratio;
    /// How much longer the yardstick took after than before. Nothing if the ratio is not adjusted for it.
    std::optional<double> paceRatio;
    Verdict verdict = Verdict::Inconclusive;
    /// Why it is inconclusive, or what else has to be known to read the verdict. Often empty.
    std::string note;
};

struct UnpairedPoint {
    bool isBefore = true;
    Point point;
    /// Such as "the other session has no such point" or "skipped: ...".
    std::string reason;
};

struct Comparison {
    Session before;
    Session after;
    CompareOptions options;
    /// The sessions took turns in one run, and so met the same machine.
    bool isInterleaved = false;
    std::vector<ComparedPoint> points;
    std::vector<UnpairedPoint> unpaired;
    std::vector<Difference> differences;
};

/// The two may be one session, whose series the options pair. Throws InputError.
Comparison compareSessions(const SessionReader& reader, SessionId before, SessionId after,
                           const CompareOptions& options = {});

/// False if the processor or a version differs, which running both again would hide.
bool canBeSettledHere(const Comparison& comparison);

/// "2 slower, 17 same, 1 inconclusive; 3 without a partner".
std::string tallyOf(const Comparison& comparison);
/// "graph at n=16", or "graph → fused at n=16" for series that were paired by hand.
std::string describePair(const Comparison& comparison, const ComparedPoint& point);

} // namespace opscope

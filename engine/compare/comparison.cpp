#include "engine/compare/comparison.h"

#include "engine/analysis/point_text.h"
#include "engine/analysis/session_points.h"
#include "engine/compare/pairing.h"
#include "engine/compare/verdicts.h"
#include "engine/measure/point_names.h"
#include "engine/measure/settings.h"
#include "engine/store/session_reader.h"
#include "engine/store/session_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

namespace opscope {
namespace {

bool agreeOn(const JsonObject& first, const JsonObject& second, std::string_view key) {
    const JsonValue* one = findKey(first, key);
    const JsonValue* other = findKey(second, key);
    return one != nullptr && other != nullptr && *one == *other;
}

/// On another processor, or from another compiler, it is another yardstick.
bool shareYardstick(const Session& before, const Session& after) {
    return std::ranges::all_of(std::array{"processor", "compiler", "build_type"},
                               [&](std::string_view key) { return agreeOn(before.machine, after.machine, key); });
}

std::vector<RoundTimes> roundsOf(const SessionReader& reader, const Point& point, bool withYardstick) {
    std::map<int, RoundTimes> byNumber;
    for (SampleSeries& series : reader.samples(point.id)) {
        if (std::ranges::any_of(series.timesNs, [](double ns) { return !(ns > 0) || std::isinf(ns); })) {
            continue;
        }
        if (series.kind == "call") {
            byNumber[series.round].callNs = std::move(series.timesNs);
        } else if (series.kind == "yardstick" && withYardstick) {
            byNumber[series.round].yardstickNs = std::move(series.timesNs);
        }
    }
    std::vector<RoundTimes> rounds;
    for (auto& [number, round] : byNumber) {
        if (!round.callNs.empty()) {
            rounds.push_back(std::move(round));
        }
    }
    return rounds;
}

void weigh(const SessionReader& reader, const Comparison& comparison, ComparedPoint& point) {
    // A call's own threads can slow the yardstick, and that is a cost of the call.
    const bool withYardstick =
        shareYardstick(comparison.before, comparison.after) && point.before.threads == point.after.threads;
    const std::optional<Evidence> evidence =
        weighRounds(roundsOf(reader, point.before, withYardstick), roundsOf(reader, point.after, withYardstick));
    point.measuredRatio = point.after.timeNs->value / point.before.timeNs->value;
    if (evidence) {
        judge(point, *evidence, static_cast<int>(comparison.points.size()), comparison.options.minimumEffect);
        return;
    }
    point.ratio = {point.measuredRatio, point.measuredRatio, point.measuredRatio};
    const bool isTrace = comparison.before.summary.origin == SessionOrigin::Trace ||
                         comparison.after.summary.origin == SessionOrigin::Trace;
    point.note = isTrace ? "a trace is one run, which shows no variation"
                         : fmt::format("a verdict takes {} rounds of each", kLeastRounds);
}

std::string whyNoTime(const Point& point) {
    return fmt::format("{}{}{}", statusName(point.status), point.reason.empty() ? "" : ": ", point.reason);
}

void sortOut(const Pairing& pairing, Comparison& comparison) {
    std::set<std::pair<bool, const Point*>> listed;
    const auto list = [&](bool isBefore, const Point* point, const Point* partner) {
        if (listed.emplace(isBefore, point).second) {
            comparison.unpaired.push_back({isBefore, *point,
                                           !hasTime(*point)     ? whyNoTime(*point)
                                           : partner != nullptr ? "its partner has no time"
                                                                : "the other session has no such point"});
        }
    };
    for (const auto& [before, after] : pairing.pairs) {
        if (hasTime(*before) && hasTime(*after)) {
            comparison.points.push_back({*before, *after});
            listed.insert({{true, before}, {false, after}});
        }
    }
    for (const auto& [before, after] : pairing.pairs) {
        list(true, before, after);
        list(false, after, before);
    }
    for (const Point* point : pairing.onlyBefore) {
        list(true, point, nullptr);
    }
    for (const Point* point : pairing.onlyAfter) {
        list(false, point, nullptr);
    }
}

} // namespace

std::string_view verdictName(Verdict verdict) {
    constexpr std::array<std::string_view, 4> kNames{"faster", "slower", "same", "inconclusive"};
    return kNames.at(static_cast<std::size_t>(verdict));
}

Comparison compareSessions(const SessionReader& reader, SessionId before, SessionId after,
                           const CompareOptions& options) {
    Comparison comparison{reader.load(before), reader.load(after), options};
    comparison.isInterleaved = agreeOn(comparison.before.settings, comparison.after.settings, kInterleavedKey);
    comparison.differences = differencesBetween(comparison.before, comparison.after);
    sortOut(pairPoints(comparison.before, comparison.after, options), comparison);
    for (ComparedPoint& point : comparison.points) {
        weigh(reader, comparison, point);
    }
    return comparison;
}

bool canBeSettledHere(const Comparison& comparison) {
    return std::ranges::none_of(comparison.differences, [](const Difference& difference) {
        const bool isInBoth = !difference.before.empty() && !difference.after.empty();
        return isInBoth &&
               (difference.topic == "versions" || (difference.topic == "machine" && difference.subject == "processor"));
    });
}

std::string tallyOf(const Comparison& comparison) {
    std::vector<std::string> counts;
    for (const Verdict verdict : {Verdict::Slower, Verdict::Faster, Verdict::Same, Verdict::Inconclusive}) {
        if (const auto count = std::ranges::count(comparison.points, verdict, &ComparedPoint::verdict); count > 0) {
            counts.push_back(fmt::format("{} {}", count, verdictName(verdict)));
        }
    }
    const std::string tally = counts.empty() ? "no points to compare" : fmt::format("{}", fmt::join(counts, ", "));
    return comparison.unpaired.empty() ? tally
                                       : fmt::format("{}; {} without a partner", tally, comparison.unpaired.size());
}

std::string describePair(const Comparison& comparison, const ComparedPoint& point) {
    const auto both = [](const std::string& before, const std::string& after) {
        return before == after || after.empty() || before.empty() ? std::max(before, after) : before + " → " + after;
    };
    const std::string place = both(describeSweptParams(point.before.params, comparison.before.workload.sweep),
                                   describeSweptParams(point.after.params, comparison.after.workload.sweep));
    return both(wayOfRunning(comparison.before, point.before), wayOfRunning(comparison.after, point.after)) +
           (place.empty() ? "" : " at " + place);
}

} // namespace opscope

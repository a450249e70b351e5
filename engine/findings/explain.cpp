#include "engine/findings/explain.h"

#include "engine/findings/rules.h"
#include "engine/measure/forecast.h"
#include "engine/measure/point_names.h"
#include "engine/store/session_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace opscope {
namespace {

using namespace findings;

/// A rule claims the time that it explains, so the more particular ones come first.
constexpr std::array kRules{findLock,       findOrdering,           findHostCalls,
                            findReadBacks,  findFallbacksToHost,    findTransfers,
                            findStorage,    findExecutors,          findTooSmallForThreads,
                            findBottleneck, findVectorizeFallbacks, findTooSmallForDevice,
                            findLaunches,   findGraphBuilding,      findMemory,
                            findDispatch,   findCompiling,          findNoise};

void rank(std::vector<Finding>& findings) {
    std::ranges::stable_sort(findings, std::greater(), &Finding::share);
}

/// Numbers are sizes. A word, such as an executor, makes a series of its own.
std::string seriesKey(const Point& point) {
    JsonList key{point.strategy, point.device, std::int64_t{point.threads}, point.data};
    for (const auto& [name, value] : point.params) {
        if (value.as<std::string>() != nullptr || value.as<bool>() != nullptr) {
            key.push_back(value);
        }
    }
    return toJson(key);
}

} // namespace

std::vector<Finding> explainPoint(const Session& session, const Point& point, const std::vector<OpRecord>& ops,
                                  const PipelineRecord& pipeline, const ExplainOptions& options) {
    Inquiry inquiry(session, point, ops, pipeline, options);
    if (point.status == PointStatus::Ok && point.timeNs) {
        std::ranges::for_each(kRules, [&](const auto rule) { rule(inquiry); });
    } else {
        findMemory(inquiry);
    }
    std::vector<Finding> findings = inquiry.findings();
    rank(findings);
    return findings;
}

std::vector<Finding> explainPoint(const SessionReader& reader, const Session& session, const Point& point,
                                  const ExplainOptions& options) {
    return explainPoint(session, point, reader.ops(point.id), reader.pipeline(point.id, false), options);
}

std::vector<const Point*> pointsToExplain(const Session& session) {
    std::map<std::pair<std::string, bool>, std::size_t> chosen;
    for (const std::size_t index : visitingOrder(session.points)) {
        const Point& point = session.points[index];
        if (point.status == PointStatus::Ok) {
            chosen[{seriesKey(point), true}] = index;
        } else if (passedMemoryCap(point)) {
            chosen.try_emplace({seriesKey(point), false}, index);
        }
    }
    std::vector<const Point*> points;
    points.reserve(chosen.size());
    for (const auto& [series, index] : chosen) {
        points.push_back(&session.points[index]);
    }
    std::ranges::sort(points);
    return points;
}

std::vector<Finding> explainSession(const SessionReader& reader, const Session& session,
                                    const ExplainOptions& options) {
    std::vector<Finding> findings;
    for (const Point* point : pointsToExplain(session)) {
        std::ranges::move(explainPoint(reader, session, *point, options), std::back_inserter(findings));
    }
    rank(findings);
    return findings;
}

std::string whyNoFindings(const Point& point) {
    if (point.status != PointStatus::Ok) {
        return fmt::format("It has no time: {}.", point.reason);
    }
    if (runsInPython(point)) {
        return "Opscope cannot see into Python. Compare this way with the framework's others.";
    }
    if (!point.overheadShare) {
        return "Its overhead could not be measured, so no cause can be given a share.";
    }
    const double working = 1 - point.overheadShare->value;
    return working >= 0.5
               ? fmt::format("Its work bounds it: a kernel is running for {:.0f}% of the call.", 100 * working)
               : fmt::format("A kernel is running for {:.0f}% of the call. The rest is waiting that the "
                             "workload asks for, or is spread thin; Breakdown shows where.",
                             100 * std::max(working, 0.0));
}

} // namespace opscope

#include "engine/compare/history.h"

#include "engine/compare/differences.h"
#include "engine/compare/pairing.h"
#include "engine/store/session_reader.h"

#include <algorithm>
#include <tuple>

namespace opscope {
namespace {

std::vector<std::string> topicsOf(const std::vector<Difference>& differences) {
    std::vector<std::string> topics;
    for (const Difference& difference : differences) {
        // The point has the same parameters in both, whatever else they swept.
        const bool matters = difference.topic != "disturbances" && !difference.subject.starts_with("parameter ");
        if (matters && std::ranges::count(topics, difference.topic) == 0) {
            topics.push_back(difference.topic);
        }
    }
    return topics;
}

} // namespace

std::vector<HistoryEntry> historyOf(const SessionReader& reader, const Session& session, const Point& point) {
    std::vector<SessionSummary> summaries = reader.sessions();
    std::erase_if(summaries,
                  [&](const SessionSummary& summary) { return summary.workload != session.summary.workload; });
    // An imported session has a late id, but may have been measured early.
    std::ranges::sort(summaries, {}, [](const SessionSummary& each) { return std::tie(each.started, each.id); });

    const Session wanted{.points = {point}};
    std::vector<HistoryEntry> history;
    Session previous;
    for (const SessionSummary& summary : summaries) {
        Session other = reader.loadSeries(summary.id, point.strategy);
        const Pairing pairing = pairPoints(wanted, other, {});
        if (pairing.pairs.size() != 1 || !pairing.pairs.front().second->timeNs) {
            continue;
        }
        const Point& partner = *pairing.pairs.front().second;
        history.push_back(
            {summary, partner.id, *partner.timeNs,
             history.empty() ? std::vector<std::string>() : topicsOf(differencesBetween(previous, other))});
        previous = std::move(other);
    }
    return history;
}

} // namespace opscope

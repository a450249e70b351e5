#include "views/compare/compare_state.h"

#include "engine/analysis/session_points.h"
#include "engine/measure/point_names.h"
#include "views/state/results.h"
#include "views/theme/text.h"

#include <algorithm>

namespace opscope::views {
namespace {

bool picksAny(const SeriesFilter& filter, const Session& session) {
    return std::ranges::any_of(session.points, [&](const Point& point) { return filter.picks(point); });
}

/// Two sessions of one point each, as the trial of a remedy stores them, are partners however they ran.
void pairLonePoints(const std::vector<Point>& before, const std::vector<Point>& after, CompareOptions& options) {
    if (before.size() != 1 || after.size() != 1) {
        return;
    }
    const auto name = [&](auto ofPoint, auto ofFilter) {
        if (before.front().*ofPoint != after.front().*ofPoint) {
            options.before.*ofFilter = before.front().*ofPoint;
            options.after.*ofFilter = after.front().*ofPoint;
        }
    };
    name(&Point::strategy, &SeriesFilter::strategy);
    name(&Point::device, &SeriesFilter::device);
    name(&Point::threads, &SeriesFilter::threads);
    name(&Point::data, &SeriesFilter::data);
}

} // namespace

void CompareState::setSeries(const SeriesFilter& before, const SeriesFilter& after) {
    m_wantedSeries = {before, after};
    forget();
}

void CompareState::setMinimumEffect(double share) {
    m_options.minimumEffect = share;
    forget();
}

void CompareState::choose(PairPlace pair) {
    const PointId before = pair.in(m_comparisons).before.id;
    const PointId after = pair.in(m_comparisons).after.id;
    m_wanted = {before, after};
    for (const PointId point : {after, before}) {
        if (m_results.session() != nullptr && findPoint(*m_results.session(), point) != nullptr) {
            m_followed = point;
            m_results.selectPoint(point);
            return;
        }
    }
}

bool CompareState::isWaiting() const {
    const Session* shown = m_results.session();
    return shown != nullptr && shown->summary.status == SessionStatus::Running &&
           std::ranges::count(m_sessions, shown->summary.id) > 0;
}

void CompareState::readSessions() {
    m_stored = m_results.reader().sessions();
    m_sessions = m_results.compared().sessions();
    if (m_sessions.size() == 1) {
        m_sessions.push_back(m_sessions.front());
    }
    if (std::ranges::any_of(
            m_sessions, [this](SessionId id) { return std::ranges::count(m_stored, id, &SessionSummary::id) == 0; })) {
        m_sessions.clear();
    }
    if (const Session* shown = m_results.session(); m_sessions.empty() && shown != nullptr) {
        m_sessions = defaultPartners(m_stored, shown->summary);
        if (m_sessions.empty()) {
            m_sessions = {shown->summary.id};
        }
    }
}

/// Series that were chosen for other sessions hold if these have them too. A session against itself needs two.
void CompareState::fitSeries() {
    std::tie(m_options.before, m_options.after) = m_wantedSeries;
    const bool isAlone = m_sessions[0] == m_sessions[1];
    if (!isAlone && m_options.before == SeriesFilter() && m_options.after == SeriesFilter()) {
        if (m_sessions.size() == 2) {
            const SessionReader& reader = m_results.reader();
            pairLonePoints(reader.plannedPoints(m_sessions[0]), reader.plannedPoints(m_sessions[1]), m_options);
        }
        return;
    }
    const Session before = m_results.reader().load(m_sessions[0]);
    const Session after = m_results.reader().load(m_sessions[1]);
    if (!picksAny(m_options.before, before) || !picksAny(m_options.after, after)) {
        m_options.before = m_options.after = {};
    }
    const std::vector<SeriesFilter> series = seriesOf(before);
    if (isAlone && series.size() > 1 && (m_options.before == SeriesFilter() || m_options.after == SeriesFilter())) {
        m_options.before = series[0];
        m_options.after = series[1];
    }
}

void CompareState::update() {
    if (!m_isCurrent) {
        m_comparisons.clear();
        m_chosen.reset();
        m_opChanges.clear();
        readSessions();
        if (m_sessions.size() > 1 && !isWaiting()) {
            fitSeries();
            std::vector<Comparison> comparisons;
            for (const SessionId other : std::span(m_sessions).subspan(1)) {
                comparisons.push_back(compareSessions(m_results.reader(), m_sessions.front(), other, m_options));
            }
            m_comparisons = std::move(comparisons);
        }
        m_isCurrent = true;
    }
    const std::optional<PairPlace> before = m_chosen;
    followSelection();
    if (m_chosen && m_chosen != before) {
        const ComparedPoint& pair = m_chosen->in(m_comparisons);
        m_opsBefore = m_results.reader().ops(pair.before.id);
        m_opsAfter = m_results.reader().ops(pair.after.id);
        // TensorFlow's log of devices has no times, and would read as ops that take none.
        const bool hasPython = runsInPython(pair.before) || runsInPython(pair.after);
        m_opChanges = hasPython || m_opsBefore.empty() || m_opsAfter.empty()
                          ? std::vector<OpChange>()
                          : opscope::opChanges(m_opsBefore, m_opsAfter, driftOf(pair));
    }
}

void CompareState::followSelection() {
    const Point* selected = m_results.point();
    const std::optional<PairPlace> ofSelected =
        selected == nullptr ? std::nullopt : pairWith(m_comparisons, selected->id);
    if (ofSelected && m_results.isPointChosen() && m_followed != selected->id) {
        m_followed = selected->id;
        m_wanted = {ofSelected->in(m_comparisons).before.id, ofSelected->in(m_comparisons).after.id};
    }
    const std::vector<PairPlace> pairs = pairsOf(m_comparisons);
    const auto wanted = std::ranges::find_if(pairs, [this](PairPlace place) {
        return m_wanted == std::pair(place.in(m_comparisons).before.id, place.in(m_comparisons).after.id);
    });
    const std::optional<PairPlace> changed = mostChangedPair(m_comparisons);
    if (wanted != pairs.end()) {
        m_chosen = *wanted;
    } else if (ofSelected && (m_results.isPointChosen() || !changed)) {
        m_chosen = ofSelected;
    } else if (!pairs.empty()) {
        m_chosen = changed.value_or(pairs.front());
    }
}

double CompareState::callNs() const {
    if (!m_chosen) {
        return 0;
    }
    const ComparedPoint& pair = m_chosen->in(m_comparisons);
    return std::max(pair.before.timeNs->value, pair.after.timeNs->value);
}

std::optional<NodeChanges> CompareState::nodeChanges() const {
    if (m_opChanges.empty() || chosenComparison().after.summary.origin == SessionOrigin::Trace) {
        return std::nullopt;
    }
    const Comparison& comparison = chosenComparison();
    const ComparedPoint& pair = m_chosen->in(m_comparisons);
    const QString caption = QObject::tr("change from #%1 to #%2 · %3 · %4, %5")
                                .arg(static_cast<qint64>(comparison.before.summary.id))
                                .arg(static_cast<qint64>(comparison.after.summary.id))
                                .arg(toQt(describePair(comparison, pair)), toQt(ratioText(pair.ratio.value)),
                                     toQt(verdictName(pair.verdict)));
    return NodeChanges{{comparison.before.workload, m_opsBefore},
                       {comparison.after.workload, m_opsAfter},
                       changesByNode(m_opChanges),
                       caption,
                       callNs(),
                       isSame()};
}

QStringList CompareState::rerunFlags() const {
    QStringList flags{"--min-effect=" + QString::number(m_options.minimumEffect * 100)};
    if (m_options.before != SeriesFilter()) {
        flags += "--old-series=" + toQt(formatSeriesFilter(m_options.before));
    }
    if (m_options.after != SeriesFilter()) {
        flags += "--new-series=" + toQt(formatSeriesFilter(m_options.after));
    }
    return flags;
}

} // namespace opscope::views

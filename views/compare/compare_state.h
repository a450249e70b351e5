#pragma once

#include "engine/analysis/compared_pairs.h"
#include "views/state/compared_sessions.h"

namespace opscope::views {

class Results;

/// What the Compare view shows: the comparisons of the chosen sessions, which it keeps until something changes them,
/// and the chosen pair of points.
class CompareState {
public:
    explicit CompareState(Results& results) : m_results(results) {}

    /// The database may have changed.
    void forget() { m_isCurrent = false; }
    void setSeries(const SeriesFilter& before, const SeriesFilter& after);
    void setMinimumEffect(double share);
    /// It also selects the pair's point in the session on show, if it has one there.
    void choose(PairPlace pair);
    /// Reads what is out of date, and follows the selected point. Throws an Error.
    void update();

    /// All that are stored, the newest first.
    const std::vector<SessionSummary>& stored() const { return m_stored; }
    /// The baseline first. Fewer than two while there is nothing to compare.
    const std::vector<SessionId>& sessions() const { return m_sessions; }
    /// The session on show is one of them, and is still being measured. Nothing is compared then.
    bool isWaiting() const;
    const CompareOptions& options() const { return m_options; }
    Comparisons comparisons() const { return m_comparisons; }

    /// Nothing only if no point has a partner.
    std::optional<PairPlace> chosen() const { return m_chosen; }
    /// That of the chosen pair, or else the first.
    const Comparison& chosenComparison() const { return m_comparisons.at(m_chosen ? m_chosen->comparison : 0); }
    /// Empty unless both points are traced.
    const std::vector<OpChange>& opChanges() const { return m_opChanges; }
    /// The longer of the chosen pair's two times.
    double callNs() const;
    bool isSame() const { return m_chosen && m_chosen->in(m_comparisons).verdict == Verdict::Same; }
    std::optional<NodeChanges> nodeChanges() const;
    /// For `opscope-cli rerun` to pair and judge the points as they are here.
    QStringList rerunFlags() const;

private:
    void readSessions();
    void fitSeries();
    void followSelection();

    Results& m_results;
    bool m_isCurrent = false;
    std::vector<SessionSummary> m_stored;
    std::vector<SessionId> m_sessions;
    /// Those of the options, wherever the sessions have them.
    std::pair<SeriesFilter, SeriesFilter> m_wantedSeries;
    CompareOptions m_options;
    std::vector<Comparison> m_comparisons;
    /// By their ids, which outlast the comparisons.
    std::optional<std::pair<PointId, PointId>> m_wanted;
    std::optional<PointId> m_followed;
    std::optional<PairPlace> m_chosen;
    std::vector<OpRecord> m_opsBefore;
    std::vector<OpRecord> m_opsAfter;
    std::vector<OpChange> m_opChanges;
};

} // namespace opscope::views

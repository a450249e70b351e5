#include "views/compare/session_lists.h"

#include "views/compare/compare_state.h"
#include "views/results/choices.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QComboBox>
#include <QPushButton>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kMostNameLetters = 60;

QString nameOf(SessionId id) {
    return QString::number(static_cast<qint64>(id));
}

SessionId chosenSession(const QComboBox& list) {
    return SessionId{chosen(list).toLongLong()};
}

QString nameOf(const SeriesFilter& filter) {
    return filter == SeriesFilter() ? "all" : toQt(formatSeriesFilter(filter));
}

ListEntry entryFor(const SessionSummary& session) {
    return {toQt(sessionLabel(session)).simplified().left(kMostNameLetters), nameOf(session.id),
            toQt(session.workload + '\n' + session.started)};
}

} // namespace

SessionLists::SessionLists(CompareState& state, ComparedSessions& compared, const ListMaker& makeList,
                           const std::function<void(QWidget*)>& addControl)
    : m_state(state), m_compared(compared),
      m_swap(quietButton("swap", "⇄", tr("Swap the baseline and the other session"))) {
    m_before.session = makeList("before", tr("The baseline, which the others are compared with"));
    m_before.series = makeList("before-series", tr("One series of the baseline, to pair by hand"));
    addControl(m_swap);
    m_after.session =
        makeList("after", tr("The session to compare. Choose the baseline again to pair two of its series"));
    m_after.series = makeList("after-series", tr("One series of the other session, to pair by hand"));
    m_more = makeList("more", tr("Add another session to the comparison, or take it out again"));
    m_effect = makeList("effect", tr("The minimum effect: a smaller change counts as none"));
    m_swap->setAccessibleName(tr("Swap the sessions"));
    m_before.session->setPlaceholderText(tr("Baseline…"));
    m_after.session->setPlaceholderText(tr("Session…"));
    m_more->setPlaceholderText(tr("Add"));

    std::vector<ListEntry> effects;
    for (const int percent : {1, 2, 3, 5, 10, 15, 20, 25, 50}) {
        effects.push_back({tr("Effect ≥ %1%").arg(percent), QString::number(percent)});
    }
    offer(*m_effect, effects, QString::number(state.options().minimumEffect * 100));
    m_effect->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);

    for (std::size_t index = 0; Side * side : {&m_before, &m_after}) {
        connect(side->session, &QComboBox::activated, this,
                [=, this] { pickSession(index, chosenSession(*side->session)); });
        connect(side->series, &QComboBox::activated, this,
                [=, this](int entry) { pickSeries(index, side->filters.at(entry)); });
        ++index;
    }
    connect(m_swap, &QPushButton::clicked, this, &SessionLists::swap);
    connect(m_more, &QComboBox::activated, this, [this] { toggle(chosenSession(*m_more)); });
    connect(m_effect, &QComboBox::activated, this,
            [this] { m_state.setMinimumEffect(chosen(*m_effect).toDouble() / 100); });
}

void SessionLists::offerSeries(Side& side, const Session* session, const SeriesFilter& current) {
    side.filters = session == nullptr ? std::vector<SeriesFilter>() : seriesOf(*session);
    std::erase(side.filters, SeriesFilter());
    side.filters.insert(side.filters.begin(), SeriesFilter());
    if (std::ranges::count(side.filters, current) == 0) {
        side.filters.push_back(current);
    }
    std::vector<ListEntry> entries;
    entries.reserve(side.filters.size());
    for (const SeriesFilter& filter : side.filters) {
        entries.push_back({filter == SeriesFilter() ? tr("All series") : nameOf(filter).replace(',', ", ").remove('@'),
                           nameOf(filter)});
    }
    offer(*side.series, entries, nameOf(current));
}

void SessionLists::show() {
    const std::vector<SessionId>& sessions = m_state.sessions();
    std::vector<ListEntry> all;
    std::vector<ListEntry> more;
    for (const SessionSummary& session : m_state.stored()) {
        all.push_back(entryFor(session));
        const auto place = std::ranges::find(sessions, session.id);
        if (place == sessions.end()) {
            more.push_back(all.back());
        } else if (place - sessions.begin() > 1) {
            more.insert(more.begin(), {tr("Take out %1").arg(all.back().text), all.back().name});
        }
    }
    const bool hasTwo = sessions.size() > 1;
    offer(*m_before.session, all, hasTwo ? nameOf(sessions.front()) : QString());
    offer(*m_after.session, all, sessions.empty() ? QString() : nameOf(sessions[hasTwo ? 1 : 0]));
    m_more->setPlaceholderText(sessions.size() > 2 ? tr("%1 more").arg(sessions.size() - 2) : tr("Add"));
    offer(*m_more, more, {});
    m_more->updateGeometry();
    m_more->setVisible(hasTwo && !more.empty());
    m_swap->setEnabled(hasTwo);

    const Comparison* first = m_state.comparisons().empty() ? nullptr : &m_state.comparisons().front();
    offerSeries(m_before, first == nullptr ? nullptr : &first->before, m_state.options().before);
    offerSeries(m_after, first == nullptr ? nullptr : &first->after, m_state.options().after);
    // Each list starts with "All series". One series on each side needs no pairing, unless they are unlike.
    const bool hasChoice = first != nullptr && (m_before.filters.size() > 2 || m_after.filters.size() > 2 ||
                                                m_before.filters != m_after.filters);
    m_before.series->setVisible(hasChoice);
    m_after.series->setVisible(hasChoice);
}

void SessionLists::pickSession(std::size_t side, SessionId id) {
    std::vector<SessionId> sessions = m_state.sessions();
    // With no partner so far, the session on show takes the other side.
    sessions.resize(std::max<std::size_t>(sessions.size(), 2), sessions.empty() ? id : sessions.front());
    if (sessions[0] == sessions[1] && id != sessions[0]) {
        m_state.setSeries({}, {});
    }
    sessions.erase(std::remove(sessions.begin() + 2, sessions.end(), id), sessions.end());
    sessions[side] = id;
    m_compared.choose(std::move(sessions));
}

void SessionLists::pickSeries(std::size_t side, const SeriesFilter& filter) {
    const SeriesFilter& other = side == 0 ? m_state.options().after : m_state.options().before;
    const Side& otherSide = side == 0 ? m_after : m_before;
    // One series against all of them pairs nothing, so the other side starts with the same, or with its first.
    SeriesFilter partner = filter == SeriesFilter() ? filter : other;
    if (filter != SeriesFilter() && other == SeriesFilter() && otherSide.filters.size() > 1) {
        partner = std::ranges::count(otherSide.filters, filter) > 0 ? filter : otherSide.filters[1];
    }
    m_state.setSeries(side == 0 ? filter : partner, side == 0 ? partner : filter);
}

void SessionLists::toggle(SessionId id) {
    std::vector<SessionId> sessions = m_state.sessions();
    if (std::erase(sessions, id) == 0) {
        sessions.push_back(id);
    }
    m_compared.choose(std::move(sessions));
}

void SessionLists::swap() {
    std::vector<SessionId> sessions = m_state.sessions();
    std::swap(sessions.at(0), sessions.at(1));
    m_state.setSeries(m_state.options().after, m_state.options().before);
    m_compared.choose(std::move(sessions));
}

} // namespace opscope::views

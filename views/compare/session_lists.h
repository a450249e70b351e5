#pragma once

#include "engine/compare/series_filter.h"

#include <QObject>

#include <functional>

class QComboBox;
class QPushButton;

namespace opscope::views {

class ComparedSessions;
class CompareState;

/// The controls that say what is compared: the sessions, their series and the minimum effect.
class SessionLists : public QObject {
public:
    /// It makes a list of that name and meaning, which refreshes the view when it is used.
    using ListMaker = std::function<QComboBox*(const QString& name, const QString& meaning)>;

    SessionLists(CompareState& state, ComparedSessions& compared, const ListMaker& makeList,
                 const std::function<void(QWidget*)>& addControl);

    /// Shows the state as it is now.
    void show();

private:
    struct Side {
        QComboBox* session = nullptr;
        QComboBox* series = nullptr;
        /// By the entries of `series`.
        std::vector<SeriesFilter> filters;
    };

    static void offerSeries(Side& side, const Session* session, const SeriesFilter& current);
    void pickSession(std::size_t side, SessionId id);
    void pickSeries(std::size_t side, const SeriesFilter& filter);
    void toggle(SessionId id);
    void swap();

    CompareState& m_state;
    ComparedSessions& m_compared;
    Side m_before;
    Side m_after;
    QPushButton* m_swap;
    QComboBox* m_more;
    QComboBox* m_effect;
};

} // namespace opscope::views

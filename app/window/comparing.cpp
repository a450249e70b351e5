#include "app/window/comparing.h"

#include "app/window/main_window.h"
#include "app/window/session_menu.h"

#include <algorithm>

namespace opscope {
namespace {

using views::ComparedSessions;

void showComparison(MainWindow& window) {
    const std::vector<SessionId> sessions = window.results().compared().sessions();
    const Session* shown = window.results().session();
    // The canvas can only draw the difference on a compared workload, but that is no reason to give up edits.
    if (!sessions.empty() && !window.workspace().hasEdits() &&
        (shown == nullptr || std::ranges::count(sessions, shown->summary.id) == 0)) {
        window.workspace().openSession(sessions.back());
    }
    window.panels().followResults(true);
    window.panels().reveal(window.panels().named("compare"));
}

void openAt(MainWindow& window, SessionId session, PointId point) {
    window.workspace().openSession(session);
    if (const Session* shown = window.results().session(); shown != nullptr && shown->summary.id == session) {
        window.results().selectPoint(point);
    }
}

} // namespace

void connectComparing(MainWindow& window) {
    ComparedSessions& compared = window.results().compared();
    QObject::connect(&window.sessionMenu(), &SessionMenu::compareWanted, &compared, &ComparedSessions::compare);
    QObject::connect(&window.sessions(), &views::StoredSessions::changed, &compared, &ComparedSessions::changed);
    QObject::connect(&compared, &ComparedSessions::viewWanted, &window, [&window] { showComparison(window); });
    QObject::connect(&compared, &ComparedSessions::openWanted, &window,
                     [&window](qint64 session, qint64 point) { openAt(window, SessionId{session}, PointId{point}); });
    QObject::connect(&compared, &ComparedSessions::rerunWanted, &window.runs(), &RunController::rerun);
    QObject::connect(&window.runs(), &RunController::sessionsMeasured, &compared,
                     [&compared](const std::vector<SessionId>& sessions) {
                         if (sessions.size() > 1) {
                             compared.choose(sessions);
                         }
                     });
}

} // namespace opscope

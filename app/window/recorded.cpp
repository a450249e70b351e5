#include "app/window/recorded.h"

#include "app/window/main_window.h"
#include "engine/errors.h"
#include "engine/store/recorded_sessions.h"
#include "views/theme/text.h"

#include <QMenu>

namespace opscope {

void openRecorded(MainWindow& window, std::string_view key) {
    try {
        const SessionId id = importRecordedSession(key, window.results().database());
        window.sessions().refresh();
        window.workspace().openSession(id);
    } catch (const Error& error) {
        emit window.workspace().failed(
            QObject::tr("Cannot open the recorded session: %1").arg(views::toQt(error.what())));
    }
}

void addRecordedMenu(QMenu& menu, MainWindow& window) {
    QMenu* list = menu.addMenu(QObject::tr("Open &a recorded session"));
    for (const RecordedSession& session : recordedSessions()) {
        list->addAction(views::toQt(session.title), &window,
                        [&window, key = session.key] { openRecorded(window, key); });
    }
}

} // namespace opscope

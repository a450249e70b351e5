#include "app/window/lesson_links.h"

#include "app/window/editor_tabs.h"
#include "app/window/main_window.h"
#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "views/theme/text.h"

#include <QDesktopServices>
#include <QUrl>

namespace opscope {
namespace {

using views::toQt;

void showSession(MainWindow& window, const Session& session, const Point* point) {
    const Session* shown = window.results().session();
    const SessionId id = session.summary.id;
    if (shown == nullptr || shown->summary.id != id) {
        if (window.workspace().hasEdits()) {
            window.results().show(id);
        } else {
            window.workspace().openSession(id);
        }
    }
    if (point != nullptr) {
        window.results().selectPoint(point->id);
    }
}

void showNode(MainWindow& window, const Workload& workload, const Session* session, const std::string& path) {
    if (session != nullptr && !window.workspace().hasEdits()) {
        showSession(window, *session, nullptr);
    }
    // The learner may have edited the lesson's workload, and the node is then still the one meant.
    const Workload& open = window.document().workload();
    const bool isAtHand = window.workspace().hasEdits() ? open.name == workload.name && findNode(open, path) != nullptr
                                                        : computesTheSame(open, workload);
    if (!isAtHand) {
        if (!window.workspace().mayLoseEdits()) {
            return;
        }
        window.workspace().adopt(workload, {});
        if (session != nullptr) {
            showSession(window, *session, nullptr);
        }
    }
    window.editors().setCurrentIndex(0);
    window.panels().reveal(nullptr);
    window.document().select({path});
}

} // namespace

void followLessonLink(MainWindow& window, const LessonResults& results, const LessonLink& link) {
    if (link.kind == LessonLink::Kind::Web) {
        QDesktopServices::openUrl(QUrl(toQt(link.target)));
        return;
    }
    const Lesson& lesson = results.lesson();
    const Session* session = results.session(link.run);
    if (link.kind == LessonLink::Kind::Node) {
        showNode(window, lesson.run(link.run)->workload, session, link.target);
        return;
    }
    if (session != nullptr) {
        showSession(window, *session, link.point.empty() ? nullptr : results.point(*lesson.point(link.point)));
        if (const Session* baseline = results.session(link.baseline)) {
            window.results().compared().choose({baseline->summary.id, session->summary.id});
        }
    }
    if (Dock* dock = window.panels().named(toQt(link.target))) {
        window.panels().reveal(dock);
    }
}

} // namespace opscope

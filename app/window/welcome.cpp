#include "app/window/welcome.h"

#include "app/window/editor_tabs.h"
#include "app/window/lessons.h"
#include "app/window/main_window.h"
#include "app/window/preferences.h"
#include "app/window/recorded.h"
#include "engine/lessons/lesson.h"
#include "engine/store/recorded_sessions.h"
#include "engine/workload/examples.h"
#include "views/sessions/session_list_model.h"
#include "views/theme/text.h"
#include "views/welcome/welcome_page.h"

#include <QDateTime>
#include <QFileInfo>
#include <QLocale>

#include <algorithm>
#include <array>

namespace opscope {
namespace {

using views::Sketch;
using views::toQt;

struct Template {
    const char* name;
    /// Among the built-in examples.
    std::string_view example;
    const char* title;
    const char* detail;
    Sketch sketch;
};

constexpr std::array kTemplates{
    Template{"map", "scale-and-shift", QT_TR_NOOP("A map"),
             QT_TR_NOOP("The same few ops on each row, as in tf.map_fn or vmap"), Sketch::Map},
    Template{"loop", "counted-loop", QT_TR_NOOP("A loop"),
             QT_TR_NOOP("Each step needs the one before, as in a while_loop"), Sketch::Loop},
    Template{"pipeline", "csv-pipeline", QT_TR_NOOP("A pipeline"),
             QT_TR_NOOP("Read a file, batch its rows and reduce them, as in tf.data"), Sketch::Pipeline},
};

constexpr int kMostRecent = 4;

} // namespace

Welcome::Welcome(MainWindow& window) : QObject(&window.editors()), m_window(window) {
    connect(&window.workspace(), &Workspace::opened, this, &Welcome::close);
    connect(&window.workspace(), &Workspace::sessionOpened, this, &Welcome::close);
    connect(&window.runs(), &RunController::runningChanged, this, [this](bool isRunning) {
        if (isRunning) {
            close();
        }
    });
    connect(&window.editors(), &QTabWidget::currentChanged, this, [this] {
        if (m_window.editors().currentWidget() != m_page) {
            close();
        }
    });
}

void Welcome::greet() {
    Preferences preferences;
    if (preferences.showsWelcome().value_or(true)) {
        preferences.setShowsWelcome(preferences.showsWelcome().value_or(false));
        show();
    }
}

void Welcome::show() {
    if (m_page.isNull()) {
        auto* page = new views::WelcomePage(offers(), Preferences().showsWelcome().value_or(false));
        connect(page, &views::WelcomePage::closeWanted, this, &Welcome::close);
        connect(page, &views::WelcomePage::showAtEachStartChosen, this,
                [](bool shows) { Preferences().setShowsWelcome(shows); });
        m_window.editors().setCurrentIndex(m_window.editors().addTab(page, tr("Welcome")));
        m_page = page;
    }
    m_window.panels().reveal(nullptr);
    m_window.panels().setMaximized(true);
}

void Welcome::close() {
    views::WelcomePage* page = std::exchange(m_page, nullptr);
    if (page == nullptr) {
        return;
    }
    EditorTabs& tabs = m_window.editors();
    if (tabs.currentWidget() == page) {
        tabs.setCurrentIndex(0);
    }
    tabs.removeTab(tabs.indexOf(page));
    page->deleteLater();
    m_window.panels().setMaximized(false);
}

views::WelcomeOffers Welcome::offers() {
    views::WelcomeOffers all;
    addTemplates(all);
    addRecentWork(all);
    Lessons* lessons = &m_window.lessons();
    for (const Lesson& lesson : builtInLessons()) {
        const QString key = toQt(lesson.key);
        all.lessons.push_back(
            {"lesson " + key, toQt(lesson.title), toQt(lesson.question), [lessons, key] { lessons->open(key); }});
    }
    for (const RecordedSession& session : recordedSessions()) {
        all.recorded.push_back({.name = "recorded " + toQt(session.key),
                                .title = toQt(session.title),
                                .act = [this, key = session.key] { openRecorded(m_window, key); }});
    }
    Workspace* workspace = &m_window.workspace();
    all.others = {
        {"welcome blank", tr("Start with a blank canvas"), {}, [workspace] { workspace->openBlank(); }},
        {"welcome file", tr("Open a file…"), tr("A workload, a session file or a trace"),
         [workspace] { workspace->askAndOpenFile(); }},
        {"welcome folder", tr("Open a folder of lessons…"), {}, [lessons] { lessons->openFolder(); }},
        {"close welcome", tr("Close this page"), tr("The Help menu brings it back"), [this] { close(); }},
    };
    return all;
}

void Welcome::addTemplates(views::WelcomeOffers& offers) {
    for (const Template& each : kTemplates) {
        const auto open = [this, example = each.example] {
            const auto found = std::ranges::find(builtInExamples(), example, &Example::key);
            m_window.workspace().openExample(static_cast<int>(found - builtInExamples().begin()));
            // The page is still open if the user chose to keep their edits.
            if (m_page.isNull()) {
                m_window.run();
            }
        };
        offers.templates.push_back(
            {QString("template ") + each.name, tr(each.title), tr(each.detail), open, each.sketch});
    }
}

void Welcome::addRecentWork(views::WelcomeOffers& offers) {
    Workspace* workspace = &m_window.workspace();
    const std::vector<SessionSummary> sessions = m_window.sessions().list(Shelf::Kept);
    const int files = kMostRecent - std::min(static_cast<int>(sessions.size()), kMostRecent / 2);
    for (const QString& path : Preferences().recentFiles().mid(0, files)) {
        const QFileInfo file(path);
        offers.recent.push_back(
            {"recent " + file.fileName(), file.fileName(), file.path(), [=] { workspace->openFile(path); }});
    }
    for (const SessionSummary& session : sessions) {
        if (offers.recent.size() == kMostRecent) {
            break;
        }
        const QString number = QString::number(static_cast<qint64>(session.id));
        const QDateTime started = views::localStart(session);
        offers.recent.push_back({"recent session " + number, views::sessionTitle(session),
                                 tr("Session %1 · %2").arg(number, QLocale().toString(started, "d MMM, HH:mm")),
                                 [workspace, id = session.id] { workspace->openSession(id); }});
    }
}

} // namespace opscope

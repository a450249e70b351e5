#include "app/window/lessons.h"

#include "app/window/dock.h"
#include "app/window/lesson_links.h"
#include "app/window/main_window.h"
#include "engine/errors.h"
#include "views/lessons/lesson_panel.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QFileDialog>
#include <QMenuBar>

#include <algorithm>

namespace opscope {

using views::LessonPanel;
using views::toQt;
using Place = LessonPanel::Place;

namespace {

/// In heights of the font, which makes a line of some sixty letters.
constexpr int kLeastWidth = 26;
constexpr int kMostWidth = 35;
constexpr int kWidthPercent = 26;

} // namespace

Lessons::Lessons(MainWindow& window)
    : QObject(&window), m_window(window), m_panel(new LessonPanel),
      m_dock(new Dock(window, "lesson", tr("Lesson"), m_panel, m_panel->controls())), m_builtIn(builtInLessons()) {
    window.panels().add(m_dock, Panels::Side::Left, tr("The open lesson"));
    m_dock->setEnabled(false);

    auto* menu = new QMenu(tr("&Lessons"), &window);
    window.menuBar()->insertMenu(window.menuBar()->actions().back(), menu);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillMenu(*menu); });
    fillMenu(*menu);
    addToViewMenu();

    connect(m_panel, &LessonPanel::predicted, this, &Lessons::predict);
    connect(m_panel, &LessonPanel::frameworksChosen, this,
            [this](bool addsThem) { m_state->addsFrameworks = addsThem; });
    connect(m_panel, &LessonPanel::linkChosen, this, &Lessons::follow);
    connect(m_panel, &LessonPanel::againWanted, this, &Lessons::askAgain);
    connect(m_panel, &LessonPanel::neighbourWanted, this, &Lessons::openNeighbour);
    connect(&window.frameworks(), &views::FrameworkCatalog::changed, this, &Lessons::offerFramework);

    RunController* runs = &window.runs();
    connect(m_panel, &LessonPanel::stopWanted, runs, &RunController::stop);
    connect(runs, &RunController::progressed, m_panel, &LessonPanel::showProgress);
    connect(runs, &RunController::stopWanted, this, [this] { m_isCutShort = true; });
    connect(runs, &RunController::failed, this, [this] { m_isCutShort = true; });
    connect(runs, &RunController::sessionsMeasured, this, [this](const std::vector<SessionId>& sessions) {
        if (!m_waiting.empty() && !m_isCutShort) {
            m_sessions.insert_or_assign(m_waiting.front(), sessions.front());
        }
    });
    connect(runs, &RunController::runningChanged, this, [this](bool isRunning) {
        if (!isRunning && !m_waiting.empty()) {
            // The session and any failure are told after this.
            QMetaObject::invokeMethod(this, &Lessons::takeEndOfRun, Qt::QueuedConnection);
        }
    });
}

void Lessons::addToViewMenu() {
    auto* show = new QAction(m_dock->windowTitle(), this);
    show->setShortcut(QKeySequence("Ctrl+6"));
    connect(show, &QAction::triggered, this,
            [this] { isOpen() ? m_window.panels().reveal(m_dock) : openAt(false, 0); });
    for (QMenu* menu : m_window.menuBar()->findChildren<QMenu*>(Qt::FindDirectChildrenOnly)) {
        if (const QList<QAction*> actions = menu->actions(); menu->title() == QObject::tr("&View")) {
            menu->insertAction(*std::ranges::find_if(actions, &QAction::isSeparator), show);
        }
    }
}

void Lessons::fillMenu(QMenu& menu) {
    menu.clear();
    for (const bool isFromFolder : {false, true}) {
        for (int index = 0; const Lesson& lesson : isFromFolder ? m_folder : m_builtIn) {
            const QString title = views::menuText(menu, toQt(lesson.title), 520, Qt::ElideRight);
            menu.addAction(QString("%1  %2").arg(index + 1).arg(title), this,
                           [this, isFromFolder, index] { openAt(isFromFolder, index); });
            ++index;
        }
        menu.addSeparator();
    }
    menu.addAction(tr("&Open a folder of lessons…"), this, &Lessons::openFolder);
    menu.addSeparator();
    menu.addAction(tr("&Next lesson"), this, [this] { openNeighbour(1); })
        ->setEnabled(m_state && m_state->number < m_state->count);
    menu.addAction(tr("&Previous lesson"), this, [this] { openNeighbour(-1); })
        ->setEnabled(m_state && m_state->number > 1);
    menu.addAction(tr("&Close the lesson"), this, &Lessons::close)->setEnabled(isOpen());
}

void Lessons::open(const QString& key) {
    for (const bool isFromFolder : {false, true}) {
        const std::vector<Lesson>& lessons = isFromFolder ? m_folder : m_builtIn;
        if (const auto found = std::ranges::find(lessons, key.toStdString(), &Lesson::key); found != lessons.end()) {
            openAt(isFromFolder, static_cast<int>(found - lessons.begin()));
            return;
        }
    }
    emit failed(tr("There is no lesson “%1”.").arg(key));
}

void Lessons::openFolder() {
    const QString start = m_folder.empty() ? QString() : toQt(m_folder.front().file.parent_path().string());
    if (const QString path = QFileDialog::getExistingDirectory(&m_window, tr("Open a folder of lessons"), start);
        !path.isEmpty()) {
        openFolderAt(path);
    }
}

void Lessons::openFolderAt(const QString& path) {
    constexpr std::size_t kMostErrors = 3;
    LessonFolder folder;
    try {
        folder = loadLessonFolder(path.toStdString());
    } catch (const Error& error) {
        folder.errors = {error.what()};
    }
    if (!folder.lessons.empty()) {
        if (m_isFromFolder) {
            close();
        }
        m_folder = std::move(folder.lessons);
        openAt(true, 0);
    } else if (folder.errors.empty()) {
        emit failed(tr("That folder has no lessons. A lesson is a .md file that starts with a line of ---."));
    }
    QStringList lines;
    for (std::size_t index = 0; index < std::min(folder.errors.size(), kMostErrors); ++index) {
        lines += tr("Cannot read %1").arg(toQt(folder.errors[index]));
    }
    if (folder.errors.size() > kMostErrors) {
        lines += tr("There are more. `opscope-cli lessons FOLDER` lists them all.");
    }
    if (!lines.isEmpty()) {
        emit failed(lines.join('\n'));
    }
}

void Lessons::openAt(bool isFromFolder, int index) {
    if (!m_window.workspace().mayLoseEdits()) {
        return;
    }
    if (!std::exchange(m_waiting, {}).empty()) {
        m_window.runs().stop();
    }
    m_isFromFolder = isFromFolder;
    const auto at = static_cast<std::size_t>(index);
    m_state = {.lesson = shelf().at(at),
               .number = index + 1,
               .count = static_cast<int>(shelf().size()),
               .nextTitle = at + 1 < shelf().size() ? toQt(shelf()[at + 1].title) : QString()};
    m_sessions.clear();
    m_link = -1;
    m_window.workspace().adopt(m_state->lesson.workload, {});
    const bool wasClosed = !m_dock->isEnabled();
    m_dock->setEnabled(true);
    m_window.panels().reveal(m_dock);
    if (wasClosed) {
        const int letter = m_panel->fontInfo().pixelSize();
        const int width = std::clamp(m_window.width() * kWidthPercent / 100, kLeastWidth * letter, kMostWidth * letter);
        m_window.resizeDocks({m_dock}, {width}, Qt::Horizontal);
    }
    offerFramework();
    m_panel->showState(*m_state, Place::Top);
    emit changed();
}

void Lessons::openNeighbour(int delta) {
    if (m_state && m_state->number + delta >= 1 && m_state->number + delta <= m_state->count) {
        openAt(m_isFromFolder, m_state->number + delta - 1);
    }
}

void Lessons::close() {
    if (!std::exchange(m_waiting, {}).empty()) {
        m_window.runs().stop();
    }
    m_state.reset();
    m_window.panels().setMaximized(false);
    m_dock->hide();
    m_dock->setEnabled(false);
    emit changed();
}

void Lessons::offerFramework() {
    if (!m_state) {
        return;
    }
    QStringList titles;
    for (const views::ListedFramework& framework : m_window.frameworks().frameworks()) {
        const auto isOfIt = [&](const std::string& choice) {
            return toQt(choice).section('/', 0, 0) == framework.name;
        };
        const auto wantsIt = [&](const LessonRun& run) { return std::ranges::any_of(run.frameworks, isOfIt); };
        if (!framework.version.isEmpty() && std::ranges::any_of(m_state->lesson.runs, wantsIt)) {
            titles += framework.title;
        }
    }
    m_state->framework = titles.join(", ");
    m_panel->offerFramework(m_state->framework);
}

void Lessons::predict(int choice) {
    std::vector<std::string> runs;
    for (const LessonRun& run : m_state->lesson.runs) {
        if (!run.isTry) {
            runs.push_back(run.name);
        }
    }
    m_state->prediction = choice < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(choice));
    m_sessions.clear();
    measure(runs);
}

void Lessons::measure(const std::vector<std::string>& runs) {
    if (m_window.runs().isRunning() || !m_waiting.empty()) {
        emit failed(tr("Something is being measured. Wait for it, or stop it."));
    } else if (m_window.workspace().mayLoseEdits()) {
        m_waiting = {runs.begin(), runs.end()};
        m_runCount = runs.size();
        m_window.workspace().adopt(m_state->lesson.run(runs.front())->workload, {});
        measureNext();
    }
}

void Lessons::measureNext() {
    const Lesson& lesson = m_state->lesson;
    const std::size_t number = m_runCount - m_waiting.size() + 1;
    m_state->activity = m_runCount > 1 ? tr("Measuring %1 of %2").arg(number).arg(m_runCount) : tr("Measuring");
    m_panel->showState(*m_state, Place::Same);
    if (number > 1 && !m_window.workspace().hasEdits()) {
        m_window.workspace().adopt(lesson.run(m_waiting.front())->workload, {});
    }
    QStringList command{"lesson", toQt(lesson.file.empty() ? lesson.key : lesson.file.string()), "--run",
                        toQt(m_waiting.front())};
    if (m_state->addsFrameworks && !m_state->framework.isEmpty()) {
        command += "--frameworks";
        if (const QString python = m_window.frameworks().python(); !python.isEmpty()) {
            command += "--python=" + python;
        }
    }
    m_isCutShort = false;
    m_window.runs().startCommand(command);
}

void Lessons::takeEndOfRun() {
    if (m_waiting.empty()) {
        return;
    }
    const LessonRun& run = *m_state->lesson.run(m_waiting.front());
    m_waiting.pop_front();
    if (!m_isCutShort && !m_waiting.empty()) {
        measureNext();
        return;
    }
    m_waiting.clear();
    m_state->activity.clear();
    if (m_isCutShort) {
        m_panel->showState(*m_state, Place::Same);
        return;
    }
    explain();
    m_panel->showState(*m_state, run.isTry ? Place::Try : Place::Top);
    const QString shown = m_state->lesson.show.text.empty() ? "scaling:" : toQt(m_state->lesson.show.text);
    // So that the session is opened anew, and the run bar takes its settings.
    m_window.results().clear();
    follow(run.isTry ? shown.section(':', 0, 0).replace("compare", "breakdown") + ":" + toQt(run.name) : shown);
}

void Lessons::explain() {
    try {
        m_state->page = fillLesson(LessonResults(m_state->lesson, m_window.results().reader(), m_sessions));
    } catch (const Error& error) {
        emit failed(tr("Cannot fill in the lesson: %1").arg(toQt(error.what())));
    }
}

void Lessons::askAgain() {
    m_state->page.reset();
    m_link = -1;
    m_panel->showState(*m_state, Place::Top);
}

void Lessons::follow(const QString& address) {
    try {
        const LessonLink link = parseLessonLink(m_state->lesson, address.toStdString());
        if (link.kind == LessonLink::Kind::Try) {
            measure({link.run});
        } else if (m_waiting.empty() || link.kind == LessonLink::Kind::Web) {
            followLessonLink(m_window, LessonResults(m_state->lesson, m_window.results().reader(), m_sessions), link);
        }
    } catch (const Error& error) {
        emit failed(tr("Cannot follow the link: %1").arg(toQt(error.what())));
    }
}

bool Lessons::step(int delta) {
    if (!m_state || !m_waiting.empty()) {
        return isOpen();
    }
    const QStringList links = m_panel->links();
    if (!m_state->page) {
        delta > 0 ? predict(-1) : openNeighbour(-1);
    } else if (m_link + delta < -1) {
        askAgain();
    } else if (m_link + delta >= links.size()) {
        openNeighbour(1);
    } else {
        m_link += delta;
        m_panel->markLink(m_link);
        // Only a click opens a browser, and going back measures nothing anew.
        const QString address = links.value(m_link, toQt(m_state->lesson.show.text));
        if (!address.isEmpty() && !address.contains("://") && (delta > 0 || !address.startsWith("try:"))) {
            follow(address);
        }
    }
    return true;
}

} // namespace opscope

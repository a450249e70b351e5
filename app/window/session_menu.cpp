#include "app/window/session_menu.h"

#include "app/window/main_window.h"
#include "app/window/session_transfers.h"
#include "views/sessions/session_browser.h"
#include "views/sessions/session_list_model.h"

#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <tuple>

namespace opscope {
namespace {

using Summaries = std::vector<SessionSummary>;

struct ExportFormat {
    const char* name;
    const char* text;
    const char* suffix;
};

constexpr std::array kExportFormats{
    ExportFormat{"session", QT_TR_NOOP("&Session file…"), "opscope"},
    ExportFormat{"html", QT_TR_NOOP("&HTML report…"), "html"},
    ExportFormat{"csv", QT_TR_NOOP("&CSV…"), "csv"},
    ExportFormat{"json", QT_TR_NOOP("&JSON…"), "json"},
    ExportFormat{"trace", QT_TR_NOOP("Chrome &trace…"), "trace.json"},
};

std::vector<SessionId> idsOf(const Summaries& sessions) {
    std::vector<SessionId> ids;
    std::ranges::transform(sessions, std::back_inserter(ids), &SessionSummary::id);
    return ids;
}

bool isOne(const Summaries& sessions) {
    return sessions.size() == 1;
}

bool isAny(const Summaries& sessions) {
    return !sessions.empty();
}

/// "“first try”", or "3 sessions".
QString nameAll(const Summaries& sessions) {
    constexpr int kMostLetters = 40;
    if (!isOne(sessions)) {
        return QObject::tr("%L1 sessions").arg(sessions.size());
    }
    const QString title = views::sessionTitle(sessions.front());
    return "“" + (title.size() > kMostLetters ? title.left(kMostLetters) + "…" : title) + "”";
}

/// The key works only in the list, since the canvas has its own use for it.
void setListKeys(QAction& action, const QList<QKeySequence>& keys) {
    action.setShortcuts(keys);
    action.setShortcutContext(Qt::WidgetShortcut);
    action.setShortcutVisibleInContextMenu(true);
}

/// Empty if the user cancels.
QString askWhereToExport(QWidget& window, const SessionSummary& session, const QString& suffix) {
    constexpr int kMostLetters = 60;
    static const QRegularExpression s_unsafe(R"([^\w-]+)", QRegularExpression::UseUnicodePropertiesOption);
    const QString stem = views::sessionTitle(session).replace(s_unsafe, " ").simplified().replace(' ', '-');
    QFileDialog dialog(&window, QObject::tr("Export the session"), {}, "*." + suffix.section('.', -1));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffix);
    // With the id, the offered name is never that of the workload's own file.
    dialog.selectFile(
        QString("%1-%2.%3").arg(stem.left(kMostLetters), QString::number(static_cast<qint64>(session.id)), suffix));
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().front() : QString();
}

} // namespace

SessionMenu::SessionMenu(MainWindow& window, views::SessionBrowser& browser, const QString& program)
    : QObject(&browser), m_window(window), m_store(window.sessions()), m_browser(browser),
      m_transfers(new SessionTransfers(program, window.results().database(), this)),
      m_menu(new QMenu(tr("&Session"), &window)) {
    addMeasuring();
    m_menu->addSeparator();
    addLabelling();
    m_menu->addSeparator();
    addExports();
    m_menu->addSeparator();
    addDeleting();
    browser.offer(m_menu->actions(), m_buttons);
    m_menu->addSeparator();
    addGeneral();

    using views::SessionBrowser;
    connect(&browser, &SessionBrowser::selectionChanged, this, &SessionMenu::enableCommands);
    connect(&browser, &SessionBrowser::openWanted, this,
            [this](qint64 id) { m_window.workspace().openSession(SessionId{id}); });
    connect(&browser, &SessionBrowser::importWanted, this, &SessionMenu::askAndImport);
    connect(&browser, &SessionBrowser::undoWanted, this, &SessionMenu::undoRemove);
    connect(&window.results(), &views::Results::sessionChanged, this, &SessionMenu::enableCommands);
    connect(&window.runs(), &RunController::runningChanged, this, &SessionMenu::enableCommands, Qt::QueuedConnection);
    connect(m_menu, &QMenu::aboutToShow, this, &SessionMenu::enableCommands);
    connect(m_transfers, &SessionTransfers::failed, this, &SessionMenu::failed);
    connect(m_transfers, &SessionTransfers::progressed, this, [this](const QString& text) { m_browser.notify(text); });
    connect(m_transfers, &SessionTransfers::imported, this, [this](qint64 number) {
        const SessionId id{number};
        m_store.refresh();
        if (m_window.document().finishTyping() && !m_window.workspace().hasEdits() && !m_window.runs().isRunning()) {
            m_window.workspace().openSession(id);
        }
        m_browser.select({id});
    });
    enableCommands();
}

QAction* SessionMenu::add(QMenu& menu, const QString& name, const QString& text, const Test& applies,
                          const std::function<void(const Sessions&)>& act, bool isForDeleted) {
    QAction* action = menu.addAction(text, this, [this, applies, act] {
        if (const Sessions sessions = targets(); applies(sessions)) {
            act(sessions);
        }
    });
    action->setObjectName(name);
    m_commands.push_back({action, applies, isForDeleted});
    return action;
}

void SessionMenu::addMeasuring() {
    const auto canMeasure = [this](const Sessions& sessions) {
        return isOne(sessions) && sessions.front().origin == SessionOrigin::Measured && !m_window.runs().isRunning();
    };
    const auto canResume = [canMeasure](const Sessions& sessions) {
        return canMeasure(sessions) && sessions.front().status == SessionStatus::Interrupted;
    };
    QAction* open = add(*m_menu, "open", tr("&Open"), isOne,
                        [this](const Sessions& sessions) { m_window.workspace().openSession(sessions.front().id); });
    setListKeys(*open, {Qt::Key_Return, Qt::Key_Enter});
    QAction* rerun = add(*m_menu, "rerun", tr("&Re-run with its own settings"), canMeasure, [this](const auto& all) {
        if (putOnShow(all.front().id)) {
            m_window.runs().rerun({all.front().id});
        }
    });
    rerun->setIconText(tr("Re-run"));
    rerun->setToolTip(tr("Measure its workload again with its own settings, as a new session"));
    QAction* resume = add(*m_menu, "resume", tr("Res&ume"), canResume, [this](const Sessions& sessions) {
        if (putOnShow(sessions.front().id)) {
            m_window.runs().resume(sessions.front().id);
        }
    });
    resume->setToolTip(tr("Measure the points and rounds that it lacks"));
    const auto canCompare = [this](const Sessions& sessions) {
        const Session* shown = m_window.results().session();
        return sessions.size() > 1 || (isOne(sessions) && shown != nullptr && shown->summary.id != sessions.front().id);
    };
    QAction* comparing =
        add(*m_menu, "compare", tr("&Compare"), canCompare, [this](const Sessions& sessions) { compare(sessions); });
    comparing->setToolTip(tr("Compare the selected sessions, or a single one with the session on show. The oldest is "
                             "the baseline."));
    m_buttons += {resume, rerun, comparing};
}

void SessionMenu::addLabelling() {
    using views::SessionBrowser;
    const auto editing = [this](void (SessionBrowser::*edit)()) {
        return [this, edit](const Sessions& sessions) {
            reveal(sessions);
            std::invoke(edit, m_browser); // With `.*` here, GCC 12's UBSan checks the closure in place of `this`.
        };
    };
    setListKeys(*add(*m_menu, "rename", tr("Rena&me"), isOne, editing(&SessionBrowser::editName)), {Qt::Key_F2});
    add(*m_menu, "edit tags", tr("Edit &tags"), isAny, editing(&SessionBrowser::editTags));
    add(*m_menu, "edit notes", tr("Edit &notes"), isOne, editing(&SessionBrowser::editNotes));
}

void SessionMenu::addExports() {
    QMenu* formats = m_menu->addMenu(tr("&Export"));
    m_commands.push_back({formats->menuAction(), isOne, false});
    for (const ExportFormat& format : kExportFormats) {
        add(*formats, QString("export ") + format.name, tr(format.text), isOne, [this, format](const Sessions& all) {
            if (const QString path = askWhereToExport(m_window, all.front(), format.suffix); !path.isEmpty()) {
                reveal(all);
                m_transfers->exportSession(all.front().id, format.name, path);
            }
        });
    }
}

void SessionMenu::addDeleting() {
    setListKeys(*add(*m_menu, "delete", tr("&Delete"), isAny, [this](const Sessions& sessions) { remove(sessions); }),
                {Qt::Key_Delete});
    const auto restore = [this](const Sessions& sessions) {
        if (m_store.restore(idsOf(sessions))) {
            m_browser.notify(tr("Restored %1.").arg(nameAll(sessions)));
        }
    };
    const auto purge = [this](const Sessions& sessions) { askAndPurge(sessions); };
    m_buttons += add(*m_menu, "restore", tr("&Restore"), isAny, restore, true);
    m_buttons += add(*m_menu, "purge", tr("&Erase for good…"), isAny, purge, true);
    m_buttons.back()->setIconText(tr("Erase…"));
}

void SessionMenu::addGeneral() {
    QAction* undo = m_menu->addAction(tr("Undo de&lete"), this, &SessionMenu::undoRemove);
    connect(m_menu, &QMenu::aboutToShow, undo, [this, undo] { undo->setEnabled(m_store.canUndoRemove()); });
    m_menu->addAction(tr("Show deleted &sessions"), this, [this] {
        emit browserWanted();
        m_browser.showDeleted(true);
        m_browser.setFocus();
    });
    m_menu->addAction(tr("&Find a session"), QKeySequence("Ctrl+Shift+F"), this, [this] {
        emit browserWanted();
        m_browser.showDeleted(false);
        m_browser.editSearch();
    });
    m_menu->addAction(tr("&Import a session or a trace…"), QKeySequence("Ctrl+Shift+O"), this,
                      &SessionMenu::askAndImport);
}

SessionMenu::Sessions SessionMenu::targets() const {
    if (m_browser.isVisible()) {
        if (Sessions selected = m_browser.selected();
            !selected.empty() || m_browser.showsDeleted() || m_browser.isAncestorOf(m_window.focusWidget())) {
            return selected;
        }
    }
    const Session* shown = m_window.results().session();
    return shown != nullptr ? Sessions{shown->summary} : Sessions();
}

void SessionMenu::enableCommands() {
    const Sessions sessions = targets();
    const bool areDeleted = m_browser.isVisible() && m_browser.showsDeleted();
    for (const Command& command : m_commands) {
        command.action->setVisible(command.isForDeleted == areDeleted);
        command.action->setEnabled(command.isForDeleted == areDeleted && command.applies(sessions));
    }
}

void SessionMenu::reveal(const Sessions& sessions) {
    emit browserWanted();
    m_browser.select(idsOf(sessions));
}

bool SessionMenu::putOnShow(SessionId id) {
    const auto isOnShow = [this, id] {
        return m_window.results().session() != nullptr && m_window.results().session()->summary.id == id;
    };
    if (!isOnShow()) {
        m_window.workspace().openSession(id);
    }
    return isOnShow();
}

void SessionMenu::compare(Sessions sessions) {
    if (isOne(sessions)) {
        sessions.push_back(m_window.results().session()->summary);
    }
    std::ranges::sort(sessions, {}, [](const SessionSummary& each) { return std::tie(each.started, each.id); });
    emit compareWanted(idsOf(sessions));
}

void SessionMenu::askAndImport() {
    const QStringList paths =
        QFileDialog::getOpenFileNames(&m_window, tr("Import sessions or traces"), {},
                                      tr("Sessions and traces (*.opscope *.db *.sqlite *.json *.gz);;All files (*)"));
    for (const QString& path : paths) {
        importFile(path);
    }
}

void SessionMenu::importFile(const QString& path) {
    emit browserWanted();
    m_transfers->importFile(path);
}

void SessionMenu::remove(const Sessions& sessions) {
    if (m_store.remove(idsOf(sessions))) {
        emit browserWanted();
        m_browser.notify(tr("Deleted %1.").arg(nameAll(sessions)), true);
    }
}

void SessionMenu::undoRemove() {
    m_browser.notify({});
    if (const std::vector<SessionId> ids = m_store.undoRemove(); !ids.empty()) {
        emit browserWanted();
        m_browser.select(ids);
    }
}

void SessionMenu::askAndPurge(const Sessions& sessions) {
    QMessageBox question(QMessageBox::NoIcon, tr("Erase for good"), tr("Erase %1 for good?").arg(nameAll(sessions)),
                         QMessageBox::Discard | QMessageBox::Cancel, &m_window);
    question.setTextFormat(Qt::PlainText);
    question.setInformativeText(tr("This cannot be undone."));
    question.button(QMessageBox::Discard)->setText(tr("&Erase"));
    question.setDefaultButton(QMessageBox::Cancel);
    if (question.exec() == QMessageBox::Discard && m_store.purge(idsOf(sessions))) {
        m_browser.notify(tr("Erased %1.").arg(nameAll(sessions)));
    }
}

} // namespace opscope

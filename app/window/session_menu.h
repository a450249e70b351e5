#pragma once

#include "engine/store/session.h"

#include <QObject>

#include <functional>

class QAction;
class QMenu;

namespace opscope {

namespace views {
class SessionBrowser;
class StoredSessions;
} // namespace views

class MainWindow;
class SessionTransfers;

/// What can be done with stored sessions, from the menu bar and from the browser. The commands apply to the sessions
/// that are selected while the browser is in sight, and else to the one on show.
class SessionMenu : public QObject {
    Q_OBJECT

public:
    /// `program` is the path of opscope-cli.
    SessionMenu(MainWindow& window, views::SessionBrowser& browser, const QString& program);

    QMenu& menu() const { return *m_menu; }
    /// Opens the session afterwards, unless that would stop the user's work.
    void importFile(const QString& path);

signals:
    void browserWanted();
    void compareWanted(const std::vector<opscope::SessionId>& sessions);
    void failed(const QString& message);

private:
    using Sessions = std::vector<SessionSummary>;
    using Test = std::function<bool(const Sessions&)>;
    struct Command {
        QAction* action;
        Test applies;
        bool isForDeleted;
    };

    QAction* add(QMenu& menu, const QString& name, const QString& text, const Test& applies,
                 const std::function<void(const Sessions&)>& act, bool isForDeleted = false);
    void addMeasuring();
    void addLabelling();
    void addExports();
    void addDeleting();
    void addGeneral();
    Sessions targets() const;
    void enableCommands();

    /// Brings the browser into sight, with the sessions selected.
    void reveal(const Sessions& sessions);
    /// False if the user would rather keep what is on the canvas.
    bool putOnShow(SessionId id);
    void compare(Sessions sessions);
    void askAndImport();
    void remove(const Sessions& sessions);
    void undoRemove();
    void askAndPurge(const Sessions& sessions);

    MainWindow& m_window;
    views::StoredSessions& m_store;
    views::SessionBrowser& m_browser;
    SessionTransfers* m_transfers;
    QMenu* m_menu;
    std::vector<Command> m_commands;
    QList<QAction*> m_buttons;
};

} // namespace opscope

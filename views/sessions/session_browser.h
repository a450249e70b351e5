#pragma once

#include "engine/store/session.h"

#include <QWidget>

class QHBoxLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace opscope::views {

class Results;
class SessionForm;
class SessionList;
class SessionListModel;
class StoredSessions;

/// Lists and searches the stored sessions, or the deleted ones, and edits their names, tags and notes. What else can be
/// done with them comes as actions from the window.
class SessionBrowser : public QWidget {
    Q_OBJECT

public:
    SessionBrowser(StoredSessions& store, const Results& results);

    /// `inMenu` make the list's context menu. Those of `asButtons` that are enabled stand under the list.
    void offer(const QList<QAction*>& inMenu, const QList<QAction*>& asButtons);

    /// The oldest first.
    std::vector<SessionSummary> selected() const;
    /// Among the kept sessions, and without the search if that hides one of them.
    void select(const std::vector<SessionId>& ids);
    bool showsDeleted() const;
    void showDeleted(bool isOn);

    /// Each moves the focus there.
    void editSearch();
    void editName();
    void editTags();
    void editNotes();

    /// Says what has just been done. Empty text hides the notice.
    void notify(const QString& text, bool offersUndo = false);

signals:
    /// Also when the selected sessions themselves have changed.
    void selectionChanged();
    void openWanted(qint64 id);
    void importWanted();
    void undoWanted();

protected:
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makeNotice();
    QLayout* makeFooter();
    void readSessions();
    void followSearch();
    void followShown();
    void followSelection();

    StoredSessions& m_store;
    const Results& m_results;
    SessionListModel* m_model;
    QLineEdit* m_search;
    SessionList* m_list;
    QWidget* m_lower;
    QHBoxLayout* m_buttons;
    SessionForm* m_form;
    QWidget* m_notice = nullptr;
    QLabel* m_noticeText = nullptr;
    QPushButton* m_undo = nullptr;
    QPushButton* m_deleted = nullptr;
    /// Rows are coming and going, and the selection with them.
    bool m_isUpdating = false;
};

} // namespace opscope::views

#pragma once

#include "engine/store/session.h"

#include <QScrollArea>

class QLabel;
class QLineEdit;
class QTextEdit;
class QTimer;

namespace opscope::views {

class StoredSessions;

/// The tags and notes of the selected sessions, to edit, over what one of them was measured with and on.
class SessionForm : public QScrollArea {
public:
    explicit SessionForm(StoredSessions& store);

    /// What was being typed for other sessions is stored first. For the same ones, it stays as it is.
    void present(std::vector<SessionSummary> sessions);
    void editTags();
    void editNotes();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void storeTags();
    void storeNotes();
    void fillFields();
    void fillFacts();

    StoredSessions& m_store;
    std::vector<SessionSummary> m_sessions;
    /// Those that all the sessions had when the field was filled.
    std::vector<std::string> m_sharedTags;
    QLineEdit* m_tags;
    QTextEdit* m_notes;
    QTimer* m_pause;
    QLabel* m_disturbances;
    QLabel* m_facts;
};

} // namespace opscope::views

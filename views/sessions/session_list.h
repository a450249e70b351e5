#pragma once

#include "engine/store/session.h"

#include <QListView>

namespace opscope::views {

class SessionListModel;

/// Draws each session as its name over its date, state, workload and tags.
class SessionList : public QListView {
    Q_OBJECT

public:
    explicit SessionList(SessionListModel& model);

    /// The oldest first.
    std::vector<SessionSummary> selected() const;
    void select(const std::vector<SessionId>& ids);
    /// Shown while there are no rows.
    void setEmptyText(const QString& text);

signals:
    /// Without Ctrl or Shift, which only select.
    void clickedPlainly(qint64 id);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    SessionListModel& m_model;
    QString m_emptyText;
};

} // namespace opscope::views

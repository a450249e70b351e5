#pragma once

#include "engine/store/session_search.h"

#include <QAbstractListModel>

namespace opscope::views {

QDateTime localStart(const SessionSummary& session);
/// "Today 14:02", "24 Dec 14:02" or "24 Dec 2025", in the user's time zone.
QString startedText(const SessionSummary& session);
/// Its name, or else its workload's.
QString sessionTitle(const SessionSummary& session);

/// The sessions that match a search, one a row.
class SessionListModel : public QAbstractListModel {
    Q_OBJECT

public:
    using QAbstractListModel::QAbstractListModel;

    /// Rows that stay keep their indexes, so a selection, or a name being typed, outlasts the change.
    void setSessions(std::vector<SessionSummary> sessions);
    void setSearch(SessionSearch search);
    void setShown(std::optional<SessionId> id);

    /// Whether they match or not.
    const std::vector<SessionSummary>& all() const { return m_all; }
    const SessionSummary& at(const QModelIndex& index) const;
    /// Invalid if it has no row.
    QModelIndex indexOf(SessionId id) const;
    std::optional<SessionId> shown() const { return m_shown; }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void renameWanted(qint64 id, const QString& name);

private:
    void updateRows();

    std::vector<SessionSummary> m_all;
    /// Like `m_all`, by falling id.
    std::vector<SessionSummary> m_rows;
    SessionSearch m_search;
    std::optional<SessionId> m_shown;
};

} // namespace opscope::views

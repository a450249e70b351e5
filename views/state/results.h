#pragma once

#include "engine/analysis/node_costs.h"
#include "engine/store/session.h"
#include "engine/store/session_reader.h"
#include "views/state/compared_sessions.h"

#include <QObject>

#include <filesystem>
#include <optional>

namespace opscope::views {

/// The stored session on show, and the point of it that all views describe.
class Results : public QObject {
    Q_OBJECT

public:
    /// Throws an Error if the file is no Opscope database.
    explicit Results(const std::filesystem::path& database, QObject* parent = nullptr);

    const std::filesystem::path& database() const { return m_database; }
    const SessionReader& reader() const { return m_reader; }
    ComparedSessions& compared() { return m_compared; }
    const ComparedSessions& compared() const { return m_compared; }

    /// Null if there is none.
    const Session* session() const { return m_session ? &*m_session : nullptr; }
    const Point* point() const;
    /// False while `point` is only the default, which moves as a run goes on.
    bool isPointChosen() const { return point() != nullptr && point()->id == m_chosenPoint; }
    const std::vector<OpRecord>& ops() const { return m_ops; }
    /// Whether the session measured what this workload computes.
    bool describes(const Workload& workload) const;
    /// Null unless the point has rows for the node. Ask `describes` first.
    const NodeCost* costOf(const std::string& path) const;

    /// False, after `failed`, if the session cannot be read.
    bool show(SessionId id);
    void reload();
    void clear();
    void selectPoint(PointId id);

signals:
    /// `pointChanged` follows.
    void sessionChanged();
    void pointChanged();
    void failed(const QString& reason);

private:
    void loadOps();

    std::filesystem::path m_database;
    SessionReader m_reader;
    ComparedSessions m_compared;
    std::optional<Session> m_session;
    std::optional<PointId> m_chosenPoint;
    std::vector<OpRecord> m_ops;
    std::map<std::string, NodeCost> m_costs;
};

} // namespace opscope::views

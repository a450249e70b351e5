#pragma once

#include "engine/compare/op_changes.h"

#include <QObject>
#include <QStringList>

#include <optional>

namespace opscope::views {

/// The difference at one compared point, for the canvas to draw.
struct NodeChanges {
    struct Side {
        Workload workload;
        std::vector<OpRecord> ops;
    };

    Side before;
    Side after;
    /// By node path.
    std::map<std::string, OpChange> byNode;
    /// The sessions, the point and the verdict, in one line.
    QString caption;
    /// The larger of the two calls' times, which the changes are drawn as shares of.
    double callNs = 0;
    /// The verdict is `same`.
    bool isSame = false;

    /// The one that computes what this workload does, the later if both do. Null if neither does.
    const Side* sideOf(const Workload& workload) const;
};

/// The sessions that the user has asked to compare, and what the views of several sessions ask of the window.
class ComparedSessions : public QObject {
    Q_OBJECT

public:
    /// The baseline first. With only one, its series are paired by hand. It brings the Compare view to the front.
    void compare(std::vector<SessionId> sessions);
    /// The same, without raising anything. With no sessions, the one on show is compared with the one before it.
    void choose(std::vector<SessionId> sessions);
    /// Empty until the user has chosen.
    const std::vector<SessionId>& sessions() const { return m_sessions; }

    /// Null unless a comparison is in sight, and this is one of its workloads.
    const NodeChanges* nodeChangesOf(const Workload& workload) const;
    void showOnCanvas(std::optional<NodeChanges> changes);

signals:
    /// The choice, or the stored sessions that it is made from.
    void changed();
    /// From `compare`, before `changed`.
    void viewWanted();
    void nodeChangesChanged();
    /// With the flags of `opscope-cli rerun`.
    void rerunWanted(const std::vector<opscope::SessionId>& sessions, const QStringList& flags);
    void openWanted(qint64 session, qint64 point);

private:
    std::vector<SessionId> m_sessions;
    std::optional<NodeChanges> m_nodeChanges;
};

} // namespace opscope::views

#pragma once

#include "engine/compare/op_changes.h"

#include <QObject>
#include <QStringList>

#include <optional>

namespace opscope::views {

/// The difference at one compared point, for the canvas to draw.
struct NodeChanges {
    Workload before;
    Workload after;
    /// By node path.
    std::map<std::string, OpChange> byNode;
    /// The sessions, the point and the verdict, in one line.
    QString caption;
    /// The larger of the two calls' times, which the changes are drawn as shares of.
    double callNs = 0;
};

/// The sessions that the user has asked to compare, and what the views of several sessions ask of the window.
class ComparedSessions : public QObject {
    Q_OBJECT

public:
    /// The baseline first. With only one, its series are paired by hand. It brings the Compare view to the front.
    void compare(std::vector<SessionId> sessions);
    /// Leaves the choice to the Compare view again.
    void clear();
    /// Empty until the user has chosen.
    const std::vector<SessionId>& sessions() const { return m_sessions; }

    /// Null unless a comparison is in sight.
    const NodeChanges* nodeChanges() const { return m_nodeChanges ? &*m_nodeChanges : nullptr; }
    void showOnCanvas(std::optional<NodeChanges> changes);

signals:
    void changed();
    /// After `changed`, if the user asked for the comparison.
    void viewWanted();
    void nodeChangesChanged();
    /// With the flags of `opscope-cli rerun`.
    void rerunWanted(const std::vector<opscope::SessionId>& sessions, const QStringList& flags);
    void openWanted(qint64 session);

private:
    std::vector<SessionId> m_sessions;
    std::optional<NodeChanges> m_nodeChanges;
};

} // namespace opscope::views

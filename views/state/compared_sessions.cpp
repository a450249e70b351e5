#include "views/state/compared_sessions.h"

#include "engine/edit/looks.h"

namespace opscope::views {

const NodeChanges::Side* NodeChanges::sideOf(const Workload& workload) const {
    if (computesTheSame(after.workload, workload)) {
        return &after;
    }
    return computesTheSame(before.workload, workload) ? &before : nullptr;
}

void ComparedSessions::compare(std::vector<SessionId> sessions) {
    m_sessions = std::move(sessions);
    emit viewWanted();
    emit changed();
}

void ComparedSessions::choose(std::vector<SessionId> sessions) {
    m_sessions = std::move(sessions);
    emit changed();
}

const NodeChanges* ComparedSessions::nodeChangesOf(const Workload& workload) const {
    return m_nodeChanges && m_nodeChanges->sideOf(workload) != nullptr ? &*m_nodeChanges : nullptr;
}

void ComparedSessions::showOnCanvas(std::optional<NodeChanges> changes) {
    if (changes || m_nodeChanges) {
        m_nodeChanges = std::move(changes);
        emit nodeChangesChanged();
    }
}

} // namespace opscope::views

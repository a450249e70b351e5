#include "views/state/compared_sessions.h"

namespace opscope::views {

void ComparedSessions::compare(std::vector<SessionId> sessions) {
    m_sessions = std::move(sessions);
    emit changed();
    emit viewWanted();
}

void ComparedSessions::clear() {
    if (!m_sessions.empty()) {
        m_sessions.clear();
        emit changed();
    }
}

void ComparedSessions::showOnCanvas(std::optional<NodeChanges> changes) {
    if (changes || m_nodeChanges) {
        m_nodeChanges = std::move(changes);
        emit nodeChangesChanged();
    }
}

} // namespace opscope::views

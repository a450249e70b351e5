#include "views/state/results.h"

#include "engine/analysis/session_points.h"
#include "engine/edit/looks.h"
#include "engine/errors.h"

namespace opscope::views {

Results::Results(const std::filesystem::path& database, QObject* parent)
    : QObject(parent), m_database(database), m_reader(database) {}

const Point* Results::point() const {
    if (!m_session) {
        return nullptr;
    }
    const Point* chosen = m_chosenPoint ? findPoint(*m_session, *m_chosenPoint) : nullptr;
    return chosen != nullptr ? chosen : defaultPoint(*m_session);
}

bool Results::describes(const Workload& workload) const {
    return m_session && m_session->summary.origin != SessionOrigin::Trace &&
           computesTheSame(m_session->workload, workload);
}

const NodeCost* Results::costOf(const std::string& path) const {
    const auto cost = m_costs.find(path);
    return cost == m_costs.end() ? nullptr : &cost->second;
}

bool Results::show(SessionId id) {
    try {
        m_session = m_reader.load(id);
    } catch (const Error& error) {
        emit failed(QString::fromUtf8(error.what()));
        return false;
    }
    loadOps();
    emit sessionChanged();
    emit pointChanged();
    return true;
}

void Results::reload() {
    if (m_session) {
        show(m_session->summary.id);
    }
}

void Results::clear() {
    m_session.reset();
    loadOps();
    emit sessionChanged();
    emit pointChanged();
}

void Results::selectPoint(PointId id) {
    m_chosenPoint = id;
    loadOps();
    emit pointChanged();
}

void Results::loadOps() {
    m_ops.clear();
    try {
        if (const Point* shown = point()) {
            m_ops = m_reader.ops(shown->id);
        }
    } catch (const Error& error) {
        emit failed(QString::fromUtf8(error.what()));
    }
    m_costs = nodeCosts(m_ops, point() == nullptr ? std::nullopt : point()->timeNs);
}

} // namespace opscope::views

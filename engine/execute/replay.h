#pragma once

#include "engine/execute/plan.h"

#include <optional>

namespace opscope {

struct CaptureObstacle {
    SiteId site{};
    std::string reason;
};

/// Why the placed graph cannot be one graph of the device at `place`, which has graphs; nothing if it can.
std::optional<CaptureObstacle> findCaptureObstacle(const Graph& graph, const Runtime& runtime, Place place);

/// A plan, captured once and launched whole.
class Replay {
public:
    /// Throws Unavailable if the device refuses the graph.
    Replay(const Plan& plan, Runtime& runtime, const KernelSite& site);

    /// Captures the plan again, which may move its outputs.
    void capture();
    void launch() const;

private:
    const Plan& m_plan;
    Lane& m_lane;
    KernelSite m_site;
    std::unique_ptr<CapturedGraph> m_graph;
    bool m_mayFault = false;
};

} // namespace opscope

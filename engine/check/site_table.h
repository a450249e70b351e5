#pragma once

#include "engine/execute/call_trace.h"
#include "kernels/ir/graph.h"

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// Where an op runs.
struct Placement {
    /// The device that was asked for, or the host if there is no such device.
    Place target = Place::Host;
    Place used = Place::Host;
    /// Why `used` is not simply the run's device.
    std::string reason;
    /// The op could not run where it was asked to.
    bool isFallback = false;
};

/// One op of one drawn node: the place to which times, counts and reasons are charged.
struct Site {
    std::string node;
    std::string op;
    SpanKind kind = SpanKind::Kernel;
    /// Empty if the node goes on the run's device.
    std::string requestedDevice;
    std::string reason;
    /// Whether it has a row in a trace, and whether that row has a time.
    bool isReported = false;
    bool isTimed = false;
    Placement placement;
    /// For a transfer, the path of the node whose value it moves.
    std::string source;
    std::vector<SiteId> parts;
};

class SiteTable {
public:
    SiteId add(Site site);
    /// The site of work that is done on behalf of another, such as stacking a map's results. Made on first use.
    SiteId part(SiteId whole, std::string_view op);
    /// The same for work that is no kernel. A transfer has a site for each `source`.
    SiteId part(SiteId whole, std::string_view op, SpanKind kind, std::string_view source = {});
    /// Records why the op does not run as asked. A reason is kept once, however often it is given.
    void explain(SiteId site, std::string_view reason);

    Site& operator[](SiteId site) { return m_sites[static_cast<std::size_t>(site)]; }
    const Site& operator[](SiteId site) const { return m_sites[static_cast<std::size_t>(site)]; }
    std::size_t size() const { return m_sites.size(); }

private:
    std::deque<Site> m_sites;
};

} // namespace opscope

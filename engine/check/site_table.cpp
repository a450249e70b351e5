#include "engine/check/site_table.h"

namespace opscope {

SiteId SiteTable::add(Site site) {
    m_sites.push_back(std::move(site));
    return static_cast<SiteId>(m_sites.size() - 1);
}

SiteId SiteTable::part(SiteId whole, std::string_view op, SpanKind kind) {
    Site& owner = (*this)[whole];
    for (const SiteId known : owner.parts) {
        if ((*this)[known].op == op) {
            return known;
        }
    }
    return owner.parts.emplace_back(add({owner.node, std::string(op), kind, owner.requestedDevice}));
}

void SiteTable::explain(SiteId site, std::string_view reason) {
    Site& target = (*this)[site];
    target.isReported = true;
    if (target.reason.find(reason) == std::string::npos) {
        target.reason += target.reason.empty() ? "" : "; ";
        target.reason += reason;
    }
}

} // namespace opscope

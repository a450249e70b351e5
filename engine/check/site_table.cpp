#include "engine/check/site_table.h"

namespace opscope {

SiteId SiteTable::add(Site site) {
    m_sites.push_back(std::move(site));
    return static_cast<SiteId>(m_sites.size() - 1);
}

SiteId SiteTable::part(SiteId whole, std::string_view op) {
    // Planning decides the kind of such a part, so it is found by its name alone.
    for (const SiteId known : (*this)[whole].parts) {
        if ((*this)[known].op == op && (*this)[known].kind != SpanKind::Launch) {
            return known;
        }
    }
    return part(whole, op, SpanKind::Kernel);
}

SiteId SiteTable::part(SiteId whole, std::string_view op, SpanKind kind, std::string_view source) {
    Site& owner = (*this)[whole];
    for (const SiteId known : owner.parts) {
        const Site& site = (*this)[known];
        if (site.op == op && site.kind == kind && site.source == source) {
            return known;
        }
    }
    return owner.parts.emplace_back(add({.node = owner.node,
                                         .op = std::string(op),
                                         .kind = kind,
                                         .requestedDevice = owner.requestedDevice,
                                         .placement = owner.placement,
                                         .source = std::string(source)}));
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

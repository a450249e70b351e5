#include "engine/passes/fuse/fused_site.h"

#include "kernels/ops/op_table.h"

#include <fmt/format.h>

namespace opscope {

bool isSmallTensor(const Shape& shape) {
    std::int64_t elements = 1;
    for (const Dim dim : shape) {
        elements *= std::max<std::int64_t>(dim.size, 1);
    }
    return elements <= kSmallTensorElements;
}

SiteId addFusedSite(SiteTable& sites, SiteId owner, std::span<const Node* const> members) {
    constexpr std::size_t kMostNamed = 12;
    const std::string node = sites[owner].node;
    std::vector<std::string_view> names;
    for (const Node* member : members) {
        const OpDef& op = opDef(member->op);
        if (op.isDrawable() && op.kind != OpKind::Constant) {
            names.push_back(op.name);
            sites.explain(member->site, "fused into the kernel of " + node);
        }
    }
    const std::size_t named = std::min(names.size(), kMostNamed);
    std::string reason = fmt::format("one kernel for {}", fmt::join(std::span(names).first(named), ", "));
    if (named < names.size()) {
        reason += fmt::format(" and {} more", names.size() - named);
    }
    return sites.add({node, "fused", SpanKind::Kernel, sites[owner].requestedDevice, std::move(reason)});
}

bool isBakedIn(const Node& constant, const ValueTable& values) {
    return !constant.constant->isSwept && values.type(constant.outputs[0]).rank() == 0;
}

} // namespace opscope

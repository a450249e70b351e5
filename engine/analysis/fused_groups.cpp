#include "engine/analysis/fused_groups.h"

#include <algorithm>

namespace opscope {
namespace {

/// How the reason of a fused op names the node that has the kernel. Stored sessions hold these words.
constexpr std::string_view kFusedInto = "fused into the kernel of ";

std::vector<FusedGroup>::iterator groupOf(std::vector<FusedGroup>& groups, const std::string& node) {
    const auto found =
        std::ranges::find_if(groups, [&](const FusedGroup& group) { return group.nodes.contains(node); });
    return found != groups.end() ? found : groups.insert(groups.end(), {{node}});
}

void join(std::vector<FusedGroup>& groups, const std::string& first, const std::string& second) {
    const auto leaving = groupOf(groups, first);
    if (!leaving->nodes.contains(second)) {
        FusedGroup left = std::move(*leaving);
        groups.erase(leaving);
        const auto staying = groupOf(groups, second);
        staying->nodes.merge(left.nodes);
        staying->kernels += left.kernels;
    }
}

} // namespace

std::optional<std::string> fusedKernelOwner(const OpRecord& op) {
    const std::size_t at = op.reason.find(kFusedInto);
    if (at == std::string::npos) {
        return std::nullopt;
    }
    const std::string rest = op.reason.substr(at + kFusedInto.size());
    return rest.substr(0, rest.find_first_of(";, "));
}

std::vector<FusedGroup> fusedGroups(const std::vector<OpRecord>& ops) {
    std::vector<FusedGroup> groups;
    for (const OpRecord& op : ops) {
        if (op.op == "fused" && op.kind == "kernel") {
            ++groupOf(groups, op.node)->kernels;
        } else if (const std::optional<std::string> owner = fusedKernelOwner(op)) {
            join(groups, op.node, *owner);
        }
    }
    std::erase_if(groups, [](const FusedGroup& group) { return group.kernels == 0; });
    return groups;
}

} // namespace opscope

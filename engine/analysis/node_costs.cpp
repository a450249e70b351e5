#include "engine/analysis/node_costs.h"

#include "engine/edit/paths.h"

namespace opscope {
namespace {

void listOnce(std::string& list, const std::string& entry, const std::string& separator) {
    if (!entry.empty() && (separator + list + separator).find(separator + entry + separator) == std::string::npos) {
        list += (list.empty() ? "" : separator) + entry;
    }
}

} // namespace

double tracedNs(const std::vector<OpRecord>& ops) {
    double total = 0;
    for (const OpRecord& op : ops) {
        total += op.totalNs.value_or(0);
    }
    return total;
}

std::optional<double> shareOf(std::optional<double> partNs, double wholeNs) {
    return partNs && wholeNs > 0 ? std::optional(*partNs / wholeNs) : std::nullopt;
}

std::map<std::string, NodeCost> nodeCosts(const std::vector<OpRecord>& ops) {
    std::map<std::string, NodeCost> costs;
    const double wholeNs = tracedNs(ops);
    for (const OpRecord& op : ops) {
        for (std::string path = op.node; !path.empty(); path = graphPathOf(path)) {
            NodeCost& cost = costs[path];
            listOnce(cost.device, op.device, ", ");
            listOnce(cost.requestedDevice, op.requestedDevice, ", ");
            if (path == op.node) {
                listOnce(cost.reason, op.reason, "; ");
            }
            if (op.totalNs) {
                cost.kernels += op.kind == "kernel" ? op.calls : 0;
                cost.totalNs = cost.totalNs.value_or(0) + *op.totalNs;
                cost.share = shareOf(cost.totalNs, wholeNs);
            }
        }
    }
    return costs;
}

} // namespace opscope

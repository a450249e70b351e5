#include "engine/analysis/node_costs.h"

#include "engine/edit/paths.h"

#include <algorithm>

namespace opscope {
namespace {

void listOnce(std::string& list, const std::string& entry, const std::string& separator) {
    if (!entry.empty() && (separator + list + separator).find(separator + entry + separator) == std::string::npos) {
        list += (list.empty() ? "" : separator) + entry;
    }
}

void addCounts(CallCounts& counts, const OpRecord& op) {
    counts.kernels += op.kind == "kernel" && op.totalNs ? op.calls : 0;
    counts.launches += op.kind == "launch" ? op.calls : 0;
    counts.transfers += op.kind == "transfer" ? op.calls : 0;
    counts.transferBytes += op.bytes;
    counts.syncs += op.kind == "sync" ? op.calls : 0;
}

} // namespace

std::optional<double> chargedNs(const OpRecord& op) {
    return op.exposedNs ? op.exposedNs : op.totalNs;
}

double tracedNs(const std::vector<OpRecord>& ops) {
    double total = 0;
    for (const OpRecord& op : ops) {
        total += chargedNs(op).value_or(0);
    }
    return total;
}

double wholeOfCallNs(const std::vector<OpRecord>& ops, const std::optional<Estimate>& callNs) {
    return std::max(tracedNs(ops), callNs ? callNs->value : 0);
}

std::optional<double> shareOf(std::optional<double> partNs, double wholeNs) {
    return partNs && wholeNs > 0 ? std::optional(*partNs / wholeNs) : std::nullopt;
}

std::map<std::string, NodeCost> nodeCosts(const std::vector<OpRecord>& ops, const std::optional<Estimate>& callNs) {
    std::map<std::string, NodeCost> costs;
    const double wholeNs = wholeOfCallNs(ops, callNs);
    for (const OpRecord& op : ops) {
        for (std::string path = op.node; !path.empty(); path = graphPathOf(path)) {
            NodeCost& cost = costs[path];
            if (op.kind != "launch" && op.kind != "transfer" && op.kind != "sync") {
                listOnce(cost.device, op.device, ", ");
                listOnce(cost.requestedDevice, op.requestedDevice, ", ");
                listOnce(cost.reason, path == op.node ? op.reason : "", "; ");
            }
            addCounts(cost.counts, op);
            if (const std::optional<double> ns = chargedNs(op)) {
                cost.totalNs = cost.totalNs.value_or(0) + *ns;
                cost.share = shareOf(cost.totalNs, wholeNs);
            }
        }
    }
    return costs;
}

} // namespace opscope

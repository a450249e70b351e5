#include "engine/measure/output_order.h"

#include "engine/check/node_order.h"
#include "engine/edit/wires.h"

#include <algorithm>
#include <initializer_list>
#include <map>

namespace opscope {
namespace {

/// From the least disturbed to the most.
enum class Disorder : std::uint8_t {
    None,
    Permuted,
    /// The same values, in batches whose members vary.
    Regrouped,
    Arbitrary,
};

/// Whether the attribute has this value for sure. A formula is not worked out.
bool isSurely(bool wanted, const DrawnNode& node, std::string_view key, bool byDefault, const Params& params) {
    const JsonValue* value = findKey(node.attributes, key);
    if (value == nullptr) {
        return byDefault == wanted;
    }
    if (const auto* name = value->as<std::string>()) {
        value = findKey(params, *name);
    }
    return value != nullptr && *value == JsonValue(wanted);
}

bool isUnordered(const DrawnNode& node, const Params& params, bool shufflesDiffer) {
    return !isSurely(true, node, "ordered", true, params) || (shufflesDiffer && node.op == "data.shuffle");
}

bool holdsUnorderedStage(const DrawnNode& node, const Params& params, bool shufflesDiffer) {
    return std::ranges::any_of(node.bodies, [&](const DrawnGraph& body) {
        return std::ranges::any_of(body.nodes, [&](const DrawnNode& inner) {
            return isUnordered(inner, params, shufflesDiffer) || holdsUnorderedStage(inner, params, shufflesDiffer);
        });
    });
}

/// What a stage makes of the disorder of its input stream.
Disorder passThrough(Disorder input, const DrawnNode& node, const Params& params) {
    const auto isOneOf = [&](std::initializer_list<std::string_view> ops) {
        return std::ranges::count(ops, node.op) > 0;
    };
    if (input == Disorder::None || input == Disorder::Arbitrary ||
        isOneOf({"data.prefetch", "data.cache", "data.shuffle", "data.repeat", "data.unbatch", "data.collect"})) {
        return input;
    }
    if (node.op == "data.batch" && isSurely(false, node, "drop_remainder", false, params)) {
        return Disorder::Regrouped;
    }
    const bool takesEachAlone = isOneOf({"data.map", "data.filter", "data.flat_map", "data.interleave"});
    return takesEachAlone && input == Disorder::Permuted ? Disorder::Permuted : Disorder::Arbitrary;
}

} // namespace

std::vector<OutputOrder> outputOrders(const Workload& workload, const Params& params, bool shufflesDiffer) {
    std::multimap<std::string, Wire> wiresInto;
    for (const Wire& wire : wiresOf(workload)) {
        if (wire.from.graph.empty()) {
            wiresInto.emplace(wire.to.path.substr(0, wire.to.path.find('/')), wire);
        }
    }
    std::map<std::string, Disorder> disorderOf;
    for (const std::size_t index : orderNodes(workload.graph).sorted) {
        const DrawnNode& node = workload.graph.nodes[index];
        Disorder disorder = isUnordered(node, params, shufflesDiffer) ? Disorder::Permuted : Disorder::None;
        for (auto [entry, end] = wiresInto.equal_range(node.id); entry != end; ++entry) {
            const Wire& wire = entry->second;
            const Disorder input = disorderOf[wire.from.name];
            if (wire.to == Inlet{Inlet::Kind::NodePort, node.id, 0}) {
                disorder = std::max(disorder, passThrough(input, node, params));
            } else if (input != Disorder::None) {
                disorder = Disorder::Arbitrary;
            }
        }
        disorderOf[node.id] = holdsUnorderedStage(node, params, shufflesDiffer) ? Disorder::Arbitrary : disorder;
    }
    std::vector<OutputOrder> orders(workload.graph.outputs.size(), OutputOrder::Fixed);
    for (auto [entry, end] = wiresInto.equal_range(""); entry != end; ++entry) {
        if (const Disorder disorder = disorderOf[entry->second.from.name]; disorder != Disorder::None) {
            orders.at(entry->second.to.index) =
                disorder == Disorder::Arbitrary ? OutputOrder::Arbitrary : OutputOrder::Permuted;
        }
    }
    return orders;
}

} // namespace opscope

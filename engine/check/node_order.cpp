#include "engine/check/node_order.h"

#include "engine/errors.h"
#include "engine/workload/attribute_formulas.h"
#include "engine/workload/expression.h"
#include "engine/workload/mapspec.h"
#include "kernels/ops/op_table.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace opscope {
namespace {

using Names = std::set<std::string>;

void addReference(Names& names, std::string_view text) {
    if (const std::optional<Reference> reference = parseReference(text)) {
        names.insert(reference->name);
    }
}

Names namesInFormula(const std::string& text) {
    try {
        const Expression expression = parseExpression(text);
        Names names;
        for (const Expression* reference : referencesIn(expression)) {
            names.insert(reference->name);
        }
        return names;
    } catch (const InputError&) {
        return {}; // Reported when the node is checked.
    }
}

void removeArgs(Names& names, const DrawnGraph& body) {
    for (const std::string& arg : body.args) {
        names.erase(arg);
    }
}

Names namesRead(const DrawnNode& node);

Names namesCaptured(const DrawnGraph& body) {
    Names names;
    for (const DrawnNode& node : body.nodes) {
        names.merge(namesRead(node));
    }
    for (const std::string& output : body.outputs) {
        addReference(names, output);
    }
    for (const DrawnNode& node : body.nodes) {
        names.erase(node.id);
    }
    removeArgs(names, body);
    return names;
}

Names namesRead(const DrawnNode& node) {
    Names names;
    for (const JsonValue& input : node.inputs) {
        if (const auto* text = input.as<std::string>()) {
            addReference(names, *text);
        }
    }
    const OpDef* op = findOp(node.op);
    for (const auto& [key, value] : node.attributes) {
        if (op != nullptr && op->code == OpCode::MapSpec && key == "spec" && value.as<std::string>() != nullptr) {
            for (const SpecArray& input : mapSpecInputs(*value.as<std::string>())) {
                names.insert(input.name);
            }
        }
        const AttributeSpec* spec = op != nullptr ? op->findAttribute(key) : nullptr;
        if (spec != nullptr && spec->type == AttributeType::Expression && value.as<std::string>() != nullptr) {
            Names read = namesInFormula(*value.as<std::string>());
            if (!node.bodies.empty()) {
                removeArgs(read, node.bodies.front());
            }
            names.merge(read);
        }
    }
    for (const std::string* formula : attributeFormulas(node)) {
        names.merge(namesInFormula(*formula));
    }
    for (const DrawnGraph& body : node.bodies) {
        names.merge(namesCaptured(body));
    }
    return names;
}

std::vector<std::vector<std::size_t>> dependencies(const DrawnGraph& graph) {
    std::unordered_map<std::string_view, std::size_t> indexOf;
    for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
        indexOf.emplace(graph.nodes[index].id, index);
    }
    std::vector<std::vector<std::size_t>> reads(graph.nodes.size());
    for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
        for (const std::string& name : namesRead(graph.nodes[index])) {
            if (const auto found = indexOf.find(name); found != indexOf.end()) {
                reads[index].push_back(found->second);
            }
        }
    }
    return reads;
}

} // namespace

NodeOrder orderNodes(const DrawnGraph& graph) {
    enum class Visit : std::uint8_t { New, Open, Done };
    constexpr std::size_t kMostCycles = 16;

    std::vector<std::vector<std::size_t>> unvisited = dependencies(graph);
    std::vector<Visit> visits(graph.nodes.size(), Visit::New);
    std::vector<std::size_t> trail;
    NodeOrder order;
    const auto reach = [&](std::size_t node) {
        if (visits[node] == Visit::New) {
            visits[node] = Visit::Open;
            trail.push_back(node);
        } else if (visits[node] == Visit::Open && order.cycles.size() < kMostCycles) {
            order.cycles.emplace_back(std::ranges::find(trail, node), trail.end());
        }
    };
    for (std::size_t start = 0; start < graph.nodes.size(); ++start) {
        reach(start);
        while (!trail.empty()) {
            std::vector<std::size_t>& reads = unvisited[trail.back()];
            if (reads.empty()) {
                visits[trail.back()] = Visit::Done;
                order.sorted.push_back(trail.back());
                trail.pop_back();
            } else {
                const std::size_t next = reads.back();
                reads.pop_back();
                reach(next);
            }
        }
    }
    return order;
}

} // namespace opscope

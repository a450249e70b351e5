#include "engine/edit/wires.h"

#include "engine/edit/edits.h"
#include "engine/edit/names.h"
#include "engine/edit/paths.h"
#include "engine/errors.h"
#include "kernels/ops/op_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

std::string operandLabel(const DrawnNode& node, const OpDef* op, std::size_t index) {
    if (!node.bodies.empty() && index < node.bodies.front().args.size()) {
        return node.bodies.front().args[index];
    }
    if (op != nullptr && index < op->inputs.size()) {
        return std::string(op->inputs[index].name);
    }
    return fmt::format("input {}", index + 1);
}

std::string enclosingGraph(const Workload& workload, std::string_view graphPath) {
    return graphPathOf(ownerPathOf(workload, graphPath));
}

std::string scopeOf(const Inlet& inlet) {
    return inlet.kind == Inlet::Kind::NodePort ? graphPathOf(inlet.path) : inlet.path;
}

void collectWires(const Workload& workload, const DrawnGraph& graph, const std::string& path,
                  std::vector<Wire>& wires) {
    const auto add = [&](const std::optional<Reference>& reference, Inlet inlet) {
        if (const auto outlet = reference ? resolve(workload, path, *reference) : std::nullopt) {
            wires.push_back({*outlet, std::move(inlet)});
        }
    };
    for (const DrawnNode& node : graph.nodes) {
        const std::string ownPath = nodePath(path, node.id);
        const std::vector<InputPort> ports = inputPorts(node);
        for (std::size_t index = 0; index < ports.size(); ++index) {
            add(ports[index].reference(), {Inlet::Kind::NodePort, ownPath, index});
        }
        for (const DrawnGraph& body : node.bodies) {
            collectWires(workload, body, bodyPath(ownPath, body.role), wires);
        }
    }
    for (std::size_t index = 0; index < graph.outputs.size(); ++index) {
        add(parseReference(graph.outputs[index]), {Inlet::Kind::GraphOutput, path, index});
    }
}

bool dependsOn(const DrawnGraph& graph, const std::string& id, std::string_view needed, NameSet& visited) {
    const DrawnNode* node = findChild(graph, id);
    if (node == nullptr || !visited.insert(id).second) {
        return false;
    }
    return id == needed || std::ranges::any_of(namesReadBy(*node), [&](const std::string& name) {
               return dependsOn(graph, name, needed, visited);
           });
}

std::optional<std::string> whyCycle(const Workload& workload, const Wire& wire) {
    if (wire.to.path == wire.from.graph && wire.to.kind == Inlet::Kind::GraphOutput) {
        return std::nullopt;
    }
    // A wire into a body makes the node round that body wait for it.
    const std::string below = wire.to.path.substr(wire.from.graph.empty() ? 0 : wire.from.graph.size() + 1);
    const std::string reader = below.substr(0, below.find('/'));
    NameSet visited;
    if (!dependsOn(*findGraph(workload, wire.from.graph), wire.from.name, reader, visited)) {
        return std::nullopt;
    }
    if (reader == wire.from.name) {
        return fmt::format("'{}' cannot read its own result; use a while or a scan to repeat a step", reader);
    }
    return fmt::format("this would make a cycle, as '{}' already depends on '{}'", wire.from.name, reader);
}

std::optional<std::string> whyNotThisPort(const DrawnNode& node, const Wire& wire) {
    const InputPort::Kind kind = inputPorts(node)[wire.to.index].kind;
    const bool isHidden = !node.bodies.empty() && std::ranges::count(node.bodies.front().args, wire.from.name) > 0;
    if (kind == InputPort::Kind::Name && isHidden) {
        return fmt::format("an arg of '{}' hides '{}' from its test; rename one of them", node.id, wire.from.name);
    }
    return std::nullopt;
}

bool exists(const Workload& workload, const Inlet& inlet) {
    if (inlet.kind == Inlet::Kind::GraphOutput) {
        const DrawnGraph* graph = findGraph(workload, inlet.path);
        return graph != nullptr && inlet.index <= graph->outputs.size();
    }
    const DrawnNode* node = findNode(workload, inlet.path);
    return node != nullptr && inlet.index < inputPorts(*node).size();
}

void replaceInFormula(DrawnNode& node, const InputPort& port, const std::string& text) {
    const std::optional<Reference> old = port.reference();
    rewriteFormula(node, [&](const NameUse& use) { return use.reference == old ? std::optional(text) : std::nullopt; });
}

void addTerm(DrawnNode& node, const std::string& term) {
    const std::string formula = formulaOf(node);
    const bool isBlank = formula.find_first_not_of(" \t\n") == std::string::npos;
    setKey(node.attributes, formulaKey(node), isBlank ? term : formula + " + " + term);
}

} // namespace

std::optional<Reference> InputPort::reference() const {
    const auto* text = value.as<std::string>();
    return text == nullptr ? std::nullopt : parseReference(*text);
}

std::vector<InputPort> inputPorts(const DrawnNode& node) {
    const OpDef* op = findOp(node.op);
    const std::size_t operands = std::max(node.inputs.size(), op == nullptr ? 0 : op->minimumInputs());
    std::vector<InputPort> ports;
    ports.reserve(operands + 1);
    for (std::size_t index = 0; index < operands; ++index) {
        ports.push_back({InputPort::Kind::Operand, operandLabel(node, op, index),
                         index < node.inputs.size() ? node.inputs[index] : JsonValue()});
    }
    for (const Reference& reference : formulaReferences(node)) {
        ports.push_back({InputPort::Kind::Name, referenceText(reference), referenceText(reference)});
    }
    if (op != nullptr && (op->isVariadic || operands < op->inputs.size() || op->kind == OpKind::Expression)) {
        ports.push_back({InputPort::Kind::Spare, {}, {}});
    }
    return ports;
}

std::size_t outputCount(const DrawnNode& node) {
    std::size_t count = 1;
    for (const DrawnGraph& body : node.bodies) {
        count = std::max(count, body.outputs.size());
    }
    return count;
}

std::optional<Outlet> resolve(const Workload& workload, std::string_view graphPath, const Reference& reference) {
    std::string path(graphPath);
    while (const DrawnGraph* graph = findGraph(workload, path)) {
        const DrawnNode* node = findChild(*graph, reference.name);
        if (node != nullptr || std::ranges::count(graph->args, reference.name) > 0) {
            const std::size_t count = node == nullptr ? 1 : outputCount(*node);
            if (static_cast<std::size_t>(reference.output) >= count) {
                break;
            }
            return Outlet{path, reference.name, reference.output};
        }
        if (path.empty()) {
            break;
        }
        path = enclosingGraph(workload, path);
    }
    return std::nullopt;
}

std::vector<Wire> wiresOf(const Workload& workload) {
    std::vector<Wire> wires;
    collectWires(workload, workload.graph, "", wires);
    return wires;
}

std::optional<std::string> whyNotConnect(const Workload& workload, const Wire& wire) {
    const Reference reference{wire.from.name, wire.from.output};
    if (!exists(workload, wire.to) || resolve(workload, wire.from.graph, reference) != wire.from) {
        return "there is no such port";
    }
    const std::string scope = scopeOf(wire.to);
    if (!isWithin(scope, wire.from.graph)) {
        return fmt::format("'{}' exists only inside '{}'; wire it to an output of that body to bring it out",
                           wire.from.name, wire.from.graph);
    }
    if (resolve(workload, scope, reference) != wire.from) {
        return fmt::format("inside '{}' another '{}' hides this one; rename one of them", scope, wire.from.name);
    }
    if (wire.to.kind == Inlet::Kind::NodePort) {
        if (auto reason = whyNotThisPort(*findNode(workload, wire.to.path), wire)) {
            return reason;
        }
    }
    return whyCycle(workload, wire);
}

void connectWire(Workload& workload, const Wire& wire) {
    if (const auto reason = whyNotConnect(workload, wire)) {
        throw InputError(*reason);
    }
    const std::string text = referenceText({wire.from.name, wire.from.output});
    if (wire.to.kind == Inlet::Kind::GraphOutput) {
        std::vector<std::string>& outputs = graphAt(workload, wire.to.path).outputs;
        outputs.resize(std::max(outputs.size(), wire.to.index + 1));
        outputs[wire.to.index] = text;
        return;
    }
    DrawnNode& node = nodeAt(workload, wire.to.path);
    const InputPort port = inputPorts(node)[wire.to.index];
    if (port.kind == InputPort::Kind::Operand) {
        setInput(workload, wire.to.path, wire.to.index, text);
    } else if (port.kind == InputPort::Kind::Name) {
        replaceInFormula(node, port, text);
    } else if (findOp(node.op)->kind == OpKind::Expression) {
        addTerm(node, text);
    } else {
        appendInput(workload, wire.to.path, text);
    }
}

void disconnectWire(Workload& workload, const Inlet& inlet) {
    if (!exists(workload, inlet)) {
        throw InputError("there is no such port");
    }
    if (inlet.kind == Inlet::Kind::GraphOutput) {
        DrawnGraph& graph = graphAt(workload, inlet.path);
        if (inlet.index < graph.outputs.size()) {
            graph.outputs[inlet.index].clear();
            dropUnpluggedOutputs(graph);
        }
        return;
    }
    DrawnNode& node = nodeAt(workload, inlet.path);
    const InputPort port = inputPorts(node)[inlet.index];
    if (port.kind == InputPort::Kind::Operand) {
        setInput(workload, inlet.path, inlet.index, {});
    } else if (port.kind == InputPort::Kind::Name) {
        NameSet taken = namesInUse(workload);
        replaceInFormula(node, port, takeFreshName(taken, "input"));
    }
}

void reconnectWire(Workload& workload, const Wire& wire, const Inlet& newEnd) {
    if (newEnd == wire.to) {
        return;
    }
    // Connecting can renumber a formula's ports and disconnecting can renumber outputs, so that step comes last.
    if (wire.to.kind == Inlet::Kind::NodePort) {
        disconnectWire(workload, wire.to);
        connectWire(workload, {wire.from, newEnd});
    } else {
        connectWire(workload, {wire.from, newEnd});
        disconnectWire(workload, wire.to);
    }
}

void dropUnpluggedOutputs(DrawnGraph& graph) {
    if (graph.role.empty()) {
        std::erase(graph.outputs, "");
    }
    while (!graph.outputs.empty() && graph.outputs.back().empty()) {
        graph.outputs.pop_back();
    }
}

} // namespace opscope

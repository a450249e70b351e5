#include "engine/edit/wires.h"

#include "engine/edit/edits.h"
#include "engine/edit/flows.h"
#include "engine/edit/names.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/spec_text.h"
#include "engine/errors.h"
#include "engine/workload/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace opscope {
namespace {

std::string operandLabel(const DrawnNode& node, const OpDef* op, std::size_t index) {
    if (isOp(node, OpCode::DataRange) && node.inputs.size() < 2) {
        return "stop";
    }
    const std::optional<std::size_t> arg = argFedBy(node, index);
    if (arg && !isOfKind(node, OpKind::Stage)) {
        return shownArgs(node, node.bodies.front())[*arg];
    }
    if (op != nullptr && index < op->inputs.size()) {
        return std::string(op->inputs[index].name);
    }
    return fmt::format("input {}", index + 1);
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

std::optional<std::string> whyCycle(const Workload& workload, const Wire& wire) {
    if (wire.to.path == wire.from.graph && wire.to.kind == Inlet::Kind::GraphOutput) {
        return std::nullopt;
    }
    // A wire into a body makes the node round that body wait for it.
    const std::string below = wire.to.path.substr(wire.from.graph.empty() ? 0 : wire.from.graph.size() + 1);
    const std::string reader = below.substr(0, below.find('/'));
    if (!namesNeededFor(*findGraph(workload, wire.from.graph), {wire.from.name}).contains(reader)) {
        return std::nullopt;
    }
    if (reader == wire.from.name) {
        return fmt::format("'{}' cannot read its own result; use a while or a scan to repeat a step", reader);
    }
    return fmt::format("this would make a cycle, as '{}' already depends on '{}'", wire.from.name, reader);
}

std::optional<std::string> whyNotIntoSpec(const DrawnNode& node, const InputPort& port, const Outlet& from) {
    if (from.output > 0) {
        return fmt::format("a spec takes plain names; name '{}.{}' with an expr first", from.name, from.output);
    }
    if (port.label == from.name) {
        return std::nullopt;
    }
    if (std::ranges::count(slicedNames(node), from.name) > 0) {
        return fmt::format("'{}' is in the spec of '{}' already", from.name, node.id);
    }
    if (namesDefinedWithin(node.bodies.front()).contains(from.name)) {
        return fmt::format("inside '{}' another '{}' hides this one; rename one of them", node.id, from.name);
    }
    if (port.kind == InputPort::Kind::Name && namesReadBy(node).contains(from.name)) {
        return fmt::format("the body of '{}' reads '{}' whole, and would get it sliced", node.id, from.name);
    }
    return std::nullopt;
}

std::optional<std::string> whyNotThisPort(const DrawnNode& node, const Wire& wire) {
    const InputPort port = inputPorts(node)[wire.to.index];
    const InputPort::Kind kind = port.kind;
    if (kind != InputPort::Kind::Operand && isOp(node, OpCode::MapSpec) && !node.bodies.empty()) {
        return whyNotIntoSpec(node, port, wire.from);
    }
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
    const NameRewriter replace = [&](const NameUse& use) {
        return use.reference == old ? std::optional(text) : std::nullopt;
    };
    if (isOp(node, OpCode::MapSpec)) {
        rewriteNames(node, replace);
    } else {
        rewriteFormula(node, replace);
    }
}

/// Whether a plus sign after it would add to its last operand only.
bool bindsLoosely(const std::string& formula) {
    constexpr std::array<std::string_view, 9> kLoose{"lt", "le", "gt", "ge", "eq", "ne", "and", "or", "not"};
    try {
        const Expression root = parseExpression(formula);
        return root.kind == Expression::Kind::Call && std::ranges::count(kLoose, root.name) > 0;
    } catch (const InputError&) {
        return false;
    }
}

void addTerm(DrawnNode& node, const std::string& term) {
    const std::string formula = formulaOf(node);
    const bool isBlank = formula.find_first_not_of(" \t\n") == std::string::npos;
    const std::string sum = (bindsLoosely(formula) ? "(" + formula + ")" : formula) + " + " + term;
    setKey(node.attributes, formulaKey(node), isBlank ? term : sum);
}

} // namespace

std::optional<Reference> InputPort::reference() const {
    const auto* text = value.as<std::string>();
    return text == nullptr ? std::nullopt : parseReference(*text);
}

std::vector<InputPort> inputPorts(const DrawnNode& node) {
    const OpDef* op = findOp(node.op);
    const bool needsFile = isReader(node) && findKey(node.attributes, "path") == nullptr;
    const std::size_t operands =
        std::max(node.inputs.size(), op == nullptr ? 0 : op->minimumInputs() + (needsFile ? 1 : 0));
    std::vector<InputPort> ports;
    ports.reserve(operands + 1);
    for (std::size_t index = 0; index < operands; ++index) {
        ports.push_back({InputPort::Kind::Operand, operandLabel(node, op, index),
                         index < node.inputs.size() ? node.inputs[index] : JsonValue()});
    }
    for (const Reference& reference : formulaReferences(node)) {
        ports.push_back({InputPort::Kind::Name, referenceText(reference), referenceText(reference)});
    }
    if (op != nullptr && (op->isVariadic || operands < op->inputs.size() || op->kind == OpKind::Expression ||
                          op->kind == OpKind::MapSpec)) {
        ports.push_back({InputPort::Kind::Spare, {}, {}});
    }
    return ports;
}

std::optional<std::size_t> argFedBy(const DrawnNode& node, std::size_t port) {
    if (node.bodies.empty()) {
        return std::nullopt;
    }
    if (isOp(node, OpCode::DataReduce)) {
        if (port == 0 || port > carriedCount(node)) {
            return std::nullopt;
        }
        --port;
    } else if (port >= node.inputs.size() + slicedNames(node).size()) {
        return std::nullopt;
    }
    return port < shownArgs(node, node.bodies.front()).size() ? std::optional(port) : std::nullopt;
}

std::optional<Outlet> findDefinition(const Workload& workload, std::string_view graphPath, const Reference& reference) {
    std::string path(graphPath);
    while (const DrawnGraph* graph = findGraph(workload, path)) {
        if (findChild(*graph, reference.name) != nullptr || std::ranges::count(graph->args, reference.name) > 0) {
            return Outlet{path, reference.name, reference.output};
        }
        if (path.empty()) {
            break;
        }
        const std::string ownerPath = ownerPathOf(workload, path);
        const DrawnNode* owner = findNode(workload, ownerPath);
        if (owner != nullptr && reference.output == 0 && std::ranges::count(slicedNames(*owner), reference.name) > 0) {
            return Outlet{path, reference.name};
        }
        path = graphPathOf(ownerPath);
    }
    return std::nullopt;
}

std::optional<Outlet> resolve(const Workload& workload, std::string_view graphPath, const Reference& reference) {
    std::optional<Outlet> outlet = findDefinition(workload, graphPath, reference);
    if (!outlet || reference.output == 0) {
        return outlet;
    }
    const DrawnNode* node = findChild(*findGraph(workload, outlet->graph), reference.name);
    const bool hasOutput = node != nullptr && std::cmp_less(reference.output, Flows(workload).outputCount(*node));
    return hasOutput ? outlet : std::nullopt;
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
    if (const std::optional<Outlet> seen = resolve(workload, scope, reference); seen != wire.from) {
        if (seen && !namesDefinedBy(*findGraph(workload, seen->graph)).contains(seen->name)) {
            return fmt::format("inside '{0}', '{1}' is sliced; take it from the port '{1}' there", seen->graph,
                               seen->name);
        }
        return fmt::format("inside '{}' another '{}' hides this one; rename one of them", scope, wire.from.name);
    }
    if (wire.to.kind == Inlet::Kind::NodePort) {
        if (auto reason = whyNotThisPort(*findNode(workload, wire.to.path), wire)) {
            return reason;
        }
    }
    if (auto reason = whyCycle(workload, wire)) {
        return reason;
    }
    return whyNotThisFlow(workload, wire);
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
    } else if (isOp(node, OpCode::MapSpec)) {
        setKey(node.attributes, formulaKey(node), specWithName(formulaOf(node), text, node.id));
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

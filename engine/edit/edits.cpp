#include "engine/edit/edits.h"

#include "engine/edit/names.h"
#include "engine/edit/paths.h"
#include "engine/edit/wires.h"
#include "engine/errors.h"
#include "kernels/ops/op_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::int64_t kStarterWidth = 16;

/// Adds an expr node to a body, as its next output.
void addResult(DrawnGraph& body, NameSet& taken, std::string_view stem, const std::string& formula) {
    DrawnNode node{.id = takeFreshName(taken, stem), .op = "expr"};
    setKey(node.attributes, formulaKey(node), formula);
    body.outputs.push_back(node.id);
    body.nodes.push_back(std::move(node));
}

void startLoop(DrawnNode& node, NameSet& taken) {
    DrawnGraph& body = node.bodies.front();
    body.args = {takeFreshName(taken, "v"), takeFreshName(taken, "i")};
    node.inputs = {JsonValue(), std::int64_t{0}};
    setKey(node.attributes, formulaKey(node), body.args[1] + " < 10");
    addResult(body, taken, "step", body.args[0] + " * 0.5");
    addResult(body, taken, "count", body.args[1] + " + 1");
}

void startScan(DrawnNode& node, NameSet& taken) {
    DrawnGraph& body = node.bodies.front();
    body.args = {takeFreshName(taken, "total"), takeFreshName(taken, "row")};
    node.inputs = {0.0, JsonValue()};
    addResult(body, taken, "step", fmt::format("{} + sum({})", body.args[0], body.args[1]));
}

void startBodies(DrawnNode& node, const OpDef& op, NameSet& taken) {
    for (const std::string_view role : op.bodies) {
        node.bodies.push_back({.role = std::string(role)});
    }
    if (op.code == OpCode::While) {
        startLoop(node, taken);
    } else if (op.code == OpCode::Scan) {
        startScan(node, taken);
    } else if (op.code == OpCode::Cond) {
        addResult(node.bodies.front(), taken, "yes", "1.0");
        addResult(node.bodies.back(), taken, "no", "0.0");
    } else if (!node.bodies.empty()) {
        DrawnGraph& body = node.bodies.front();
        body.args = {takeFreshName(taken, op.code == OpCode::Map ? "row" : "v")};
        node.inputs.resize(1);
        addResult(body, taken, "z", body.args[0] + " * 2.0");
    }
}

JsonValue startingValue(const Workload& workload, const OpDef& op, const AttributeSpec& attribute) {
    if (attribute.type == AttributeType::Expression) {
        return std::string(); // The first wire, or the user, writes it.
    }
    // A source that follows the sweep gives a curve at the first run.
    if (op.kind == OpKind::Source && attribute.name == "shape" && !workload.sweep.empty()) {
        const JsonValue* size = findKey(workload.params, workload.sweep.front().param);
        if (size != nullptr && size->as<std::int64_t>() != nullptr) {
            return JsonList{workload.sweep.front().param, kStarterWidth};
        }
    }
    return parseJson(attribute.example);
}

void tidyOutputs(DrawnGraph& graph) {
    dropUnpluggedOutputs(graph);
    for (DrawnNode& node : graph.nodes) {
        std::ranges::for_each(node.bodies, tidyOutputs);
    }
}

/// Call it once the graph no longer defines the name.
void unplug(Workload& workload, const std::string& graphPath, const std::string& name) {
    // A formula keeps the name, as a port without a wire, unless the name would now mean something further out.
    const bool uncovers = resolve(workload, graphPath, {name}) || findKey(workload.params, name) != nullptr;
    NameSet taken = namesInUse(workload);
    const std::optional<std::string> standIn = uncovers ? std::optional(takeFreshName(taken, "input")) : std::nullopt;
    DrawnGraph& graph = graphAt(workload, graphPath);
    rewriteNames(graph, [&](const NameUse& use) -> std::optional<std::string> {
        if (use.reference.name != name) {
            return std::nullopt;
        }
        return use.isInFormula ? standIn : std::string();
    });
    tidyOutputs(graph);
}

void requireValidName(const std::string& name) {
    if (!isValidName(name)) {
        throw InputError(fmt::format("'{}' cannot be a name; use letters, digits and _, with no digit first, and none "
                                     "of true, false, and, or, not",
                                     name));
    }
}

void requireFreeName(const Workload& workload, std::string_view graphPath, const std::string& name) {
    requireValidName(name);
    if (namesDefinedBy(*findGraph(workload, graphPath)).contains(name) ||
        (graphPath.empty() && findKey(workload.params, name) != nullptr)) {
        throw InputError(fmt::format("the name '{}' is taken here; choose another", name));
    }
}

/// A loop's test reads the args of its body, but stands outside that body.
void renameInTest(DrawnNode& owner, const NameRewriter& rewriter) {
    DrawnNode test{.op = owner.op, .attributes = owner.attributes};
    rewriteFormula(test, rewriter);
    owner.attributes = test.attributes;
}

DrawnGraph withoutLooks(DrawnGraph graph) {
    for (DrawnNode& node : graph.nodes) {
        node.pos.reset();
        node.label.clear();
        for (DrawnGraph& body : node.bodies) {
            body = withoutLooks(std::move(body));
        }
    }
    return graph;
}

std::size_t operandCount(const DrawnNode& node) {
    return static_cast<std::size_t>(std::ranges::count(inputPorts(node), InputPort::Kind::Operand, &InputPort::kind));
}

} // namespace

Workload blankWorkload() {
    Workload workload{.name = "Untitled"};
    setParam(workload, "n", std::int64_t{256});
    JsonList sizes;
    for (const std::int64_t size : {1, 4, 16, 64, 256, 1024, 4096}) {
        sizes.emplace_back(size);
    }
    setSweep(workload, "n", sizes);
    return workload;
}

std::string addNode(Workload& workload, std::string_view graphPath, std::string_view opName, Position position) {
    const OpDef* op = findOp(opName);
    if (op == nullptr) {
        throw InputError(fmt::format("there is no op '{}'", opName));
    }
    NameSet taken = namesInUse(workload);
    DrawnNode node{.id = takeFreshName(taken, op->kind == OpKind::Source ? "x" : op->name), .op = std::string(opName)};
    node.pos = position;
    node.inputs.resize(op->minimumInputs());
    for (const AttributeSpec& attribute : op->attributes) {
        if (attribute.isRequired()) {
            setKey(node.attributes, attribute.name, startingValue(workload, *op, attribute));
        }
    }
    startBodies(node, *op, taken);
    return nodePath(graphPath, graphAt(workload, graphPath).nodes.emplace_back(std::move(node)).id);
}

void removeNode(Workload& workload, std::string_view path) {
    const std::string id = nodeAt(workload, path).id;
    const std::string graphPath = graphPathOf(path);
    DrawnGraph& graph = graphAt(workload, graphPath);
    graph.nodes.erase(std::ranges::find(graph.nodes, id, &DrawnNode::id));
    if (!namesDefinedBy(graph).contains(id)) {
        unplug(workload, graphPath, id);
    }
}

void renameInGraph(Workload& workload, std::string_view graphPath, const std::string& name,
                   const std::string& newName) {
    if (name == newName) {
        return;
    }
    DrawnGraph graph = graphAt(workload, graphPath);
    requireFreeName(workload, graphPath, newName);
    const bool hidesOuter = resolve(workload, graphPath, {newName}) || findKey(workload.params, newName) != nullptr;
    const NameRewriter follow = [&](const NameUse& use) -> std::optional<std::string> {
        const bool isRenamed = use.reference.name == name;
        if (isRenamed ? use.hidden->contains(newName) : use.reference.name == newName && hidesOuter) {
            throw InputError(fmt::format("'{}' already means something else where it would be read; choose another "
                                         "name",
                                         newName));
        }
        return isRenamed ? std::optional(referenceText({newName, use.reference.output})) : std::nullopt;
    };
    rewriteNames(graph, follow);
    if (const auto arg = std::ranges::find(graph.args, name); arg != graph.args.end()) {
        *arg = newName;
        renameInTest(nodeAt(workload, ownerPathOf(workload, graphPath)), follow);
    } else if (const auto node = std::ranges::find(graph.nodes, name, &DrawnNode::id); node != graph.nodes.end()) {
        node->id = newName;
    } else {
        throw InputError(fmt::format("there is no node or arg '{}'", nodePath(graphPath, name)));
    }
    graphAt(workload, graphPath) = std::move(graph);
}

void setAttribute(Workload& workload, std::string_view path, std::string_view key, JsonValue value) {
    JsonObject& attributes = nodeAt(workload, path).attributes;
    if (value.as<std::monostate>() != nullptr) {
        eraseKey(attributes, key);
    } else {
        setKey(attributes, key, std::move(value));
    }
}

void setInput(Workload& workload, std::string_view path, std::size_t index, JsonValue value) {
    JsonList& inputs = nodeAt(workload, path).inputs;
    inputs.resize(std::max(inputs.size(), index + 1));
    inputs[index] = std::move(value);
}

void appendInput(Workload& workload, std::string_view path, JsonValue value) {
    DrawnNode& node = nodeAt(workload, path);
    const std::size_t index = operandCount(node);
    setInput(workload, path, index, std::move(value));
    if (node.bodies.size() != 1 || node.bodies.front().args.size() != index) {
        return;
    }
    DrawnGraph& body = node.bodies.front();
    NameSet taken = namesInUse(workload);
    body.args.push_back(takeFreshName(taken, node.op == "map" || node.op == "scan" ? "row" : "v"));
    if (node.op == "while") {
        body.outputs.resize(index);
        body.outputs.push_back(body.args.back());
    }
}

void removeLastInput(Workload& workload, std::string_view path) {
    DrawnNode& node = nodeAt(workload, path);
    if (node.inputs.empty()) {
        return;
    }
    node.inputs.pop_back();
    if (node.bodies.size() != 1 || node.bodies.front().args.size() != node.inputs.size() + 1) {
        return;
    }
    DrawnGraph& body = node.bodies.front();
    const std::string arg = body.args.back();
    body.args.pop_back();
    if (node.op == "while") {
        body.outputs.resize(std::min(body.outputs.size(), body.args.size()));
    }
    unplug(workload, bodyPath(path, body.role), arg);
}

void setArgs(Workload& workload, std::string_view graphPath, const std::vector<std::string>& args) {
    std::ranges::for_each(args, requireValidName);
    const std::vector<std::string> old = graphAt(workload, graphPath).args;
    if (old.size() != args.size() || std::ranges::is_permutation(old, args)) {
        graphAt(workload, graphPath).args = args;
        return;
    }
    Workload renamed = workload;
    for (std::size_t index = 0; index < args.size(); ++index) {
        renameInGraph(renamed, graphPath, old[index], args[index]);
    }
    workload = std::move(renamed);
}

void setOutputs(Workload& workload, std::string_view graphPath, const std::vector<std::string>& outputs) {
    DrawnGraph& graph = graphAt(workload, graphPath);
    graph.outputs = outputs;
    dropUnpluggedOutputs(graph);
}

void setParam(Workload& workload, const std::string& name, JsonValue value) {
    if (value.as<std::monostate>() != nullptr) {
        eraseKey(workload.params, name);
        setSweep(workload, name, {});
        return;
    }
    if (findKey(workload.params, name) == nullptr) {
        requireFreeName(workload, "", name);
    }
    setKey(workload.params, name, std::move(value));
}

void setSweep(Workload& workload, const std::string& param, JsonList values) {
    const auto axis = std::ranges::find(workload.sweep, param, &SweepAxis::param);
    if (values.empty()) {
        std::erase_if(workload.sweep, [&](const SweepAxis& other) { return other.param == param; });
    } else if (axis == workload.sweep.end()) {
        workload.sweep.push_back({param, std::move(values)});
    } else {
        axis->values = std::move(values);
    }
}

bool computesTheSame(const Workload& first, const Workload& second) {
    return first.params == second.params && withoutLooks(first.graph) == withoutLooks(second.graph);
}

} // namespace opscope

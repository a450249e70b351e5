#include "engine/edit/edits.h"

#include "engine/edit/carried.h"
#include "engine/edit/names.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/spec_text.h"
#include "engine/edit/starters.h"
#include "engine/edit/wires.h"
#include "engine/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace opscope {
namespace {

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

std::size_t operandCount(const DrawnNode& node) {
    return static_cast<std::size_t>(std::ranges::count(inputPorts(node), InputPort::Kind::Operand, &InputPort::kind));
}

void addReducedValue(const Workload& workload, DrawnGraph& body, std::size_t index) {
    if (index > body.args.size()) {
        return;
    }
    NameSet taken = namesInUse(workload);
    const std::string name = takeFreshName(taken, "total");
    body.args.insert(body.args.begin() + static_cast<std::ptrdiff_t>(index), name);
    body.outputs.resize(index);
    body.outputs.push_back(name);
}

void dropReducedValue(Workload& workload, const std::string& graphPath, std::size_t index) {
    DrawnGraph& body = graphAt(workload, graphPath);
    if (index >= body.args.size()) {
        return;
    }
    const std::string arg = body.args[index];
    body.args.erase(body.args.begin() + static_cast<std::ptrdiff_t>(index));
    body.outputs.resize(std::min(body.outputs.size(), index));
    unplug(workload, graphPath, arg);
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
    DrawnNode node = starterNode(workload, *op, taken);
    node.pos = position;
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
        if (isOp(*node, OpCode::MapSpec) && !formulaOf(*node).empty()) {
            setKey(node->attributes, formulaKey(*node), specWithLabel(formulaOf(*node), name, newName));
        }
    } else {
        throw InputError(fmt::format("there is no node or arg '{}'", nodePath(graphPath, name)));
    }
    graphAt(workload, graphPath) = std::move(graph);
}

void setAttribute(Workload& workload, std::string_view path, std::string_view key, JsonValue value) {
    DrawnNode& node = nodeAt(workload, path);
    if (value.as<std::monostate>() != nullptr) {
        eraseKey(node.attributes, key);
        return;
    }
    if (key == "path" && isReader(node)) {
        node.inputs.clear();
    }
    setKey(node.attributes, key, std::move(value));
}

void setInput(Workload& workload, std::string_view path, std::size_t index, JsonValue value) {
    DrawnNode& node = nodeAt(workload, path);
    if (isReader(node) && index == 0) {
        if (value.as<std::monostate>() != nullptr) {
            node.inputs.clear();
            return;
        }
        eraseKey(node.attributes, "path");
    }
    node.inputs.resize(std::max(node.inputs.size(), index + 1));
    node.inputs[index] = std::move(value);
}

void appendInput(Workload& workload, std::string_view path, JsonValue value) {
    DrawnNode& node = nodeAt(workload, path);
    const std::size_t index = operandCount(node);
    if (isOp(node, OpCode::DataRange) && index == 1) {
        node.inputs.resize(1);
        node.inputs.insert(node.inputs.begin(), value == JsonValue() ? JsonValue(std::int64_t{0}) : std::move(value));
        return;
    }
    setInput(workload, path, index, std::move(value));
    if (isOp(node, OpCode::DataReduce) && takesElements(node)) {
        addReducedValue(workload, node.bodies.front(), index - 1);
        return;
    }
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
    if (isOp(node, OpCode::DataRange) && node.inputs.size() == 2) {
        node.inputs.erase(node.inputs.begin());
        return;
    }
    if (isOp(node, OpCode::While) && node.inputs.size() > 1 && carriesValues(node) &&
        node.bodies.front().args.size() == node.inputs.size()) {
        removeCarriedValue(workload, path, node.inputs.size() - 1);
        return;
    }
    const bool dropsCarriedValue = takesElements(node) && carriedCount(node) > 0;
    node.inputs.pop_back();
    if (dropsCarriedValue) {
        dropReducedValue(workload, bodyPath(path, node.bodies.front().role), carriedCount(node));
    }
    if (takesElements(node) || node.bodies.size() != 1 || node.bodies.front().args.size() != node.inputs.size() + 1) {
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

} // namespace opscope

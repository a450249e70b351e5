#include "engine/edit/starters.h"

#include "engine/edit/op_traits.h"

#include <fmt/core.h>

namespace opscope {
namespace {

constexpr std::int64_t kStarterWidth = 16;
constexpr std::int64_t kStarterCount = 100;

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

void startSweep(DrawnNode& node, NameSet& taken) {
    const std::string input = takeFreshName(taken, "input");
    setKey(node.attributes, formulaKey(node), fmt::format("{}[i] -> {}[i]", input, node.id));
    addResult(node.bodies.front(), taken, "z", input + " * 2");
}

void startReduce(DrawnNode& node, NameSet& taken) {
    DrawnGraph& body = node.bodies.front();
    body.args = {takeFreshName(taken, "total"), takeFreshName(taken, "v")};
    node.inputs = {JsonValue(), 0.0};
    addResult(body, taken, "step", fmt::format("{} + sum(cast({}, dtype=float32))", body.args[0], body.args[1]));
}

std::string flattened(const std::string& name) {
    return fmt::format("reshape({}, shape=[-1])", name);
}

/// These bodies suit elements of any shape and of any numeric dtype.
void startStage(DrawnNode& node, NameSet& taken) {
    DrawnGraph& body = node.bodies.front();
    const std::string arg = body.args.emplace_back(takeFreshName(taken, "v"));
    if (isOp(node, OpCode::DataFilter)) {
        addResult(body, taken, "keep", fmt::format("sum({}) > 0", arg));
    } else if (flattensStreams(node)) {
        addResult(body, taken, "flat", flattened(arg));
        body.nodes.push_back({.id = takeFreshName(taken, "inner"), .op = "data.slices", .inputs = {body.outputs[0]}});
        body.outputs = {body.nodes.back().id};
    } else {
        addResult(body, taken, "z", arg + " * 2");
    }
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
    } else if (op.code == OpCode::MapSpec) {
        startSweep(node, taken);
    } else if (op.code == OpCode::DataReduce) {
        startReduce(node, taken);
    } else if (takesElements(node)) {
        startStage(node, taken);
    } else if (!node.bodies.empty()) {
        DrawnGraph& body = node.bodies.front();
        body.args = {takeFreshName(taken, op.code == OpCode::Map ? "row" : "v")};
        node.inputs.resize(1);
        addResult(body, taken, "z", body.args[0] + " * 2.0");
    }
}

/// A source that follows the sweep gives a curve at the first run.
std::optional<JsonValue> sweptSize(const Workload& workload) {
    const JsonValue* size = workload.sweep.empty() ? nullptr : findKey(workload.params, workload.sweep.front().param);
    if (size == nullptr || size->as<std::int64_t>() == nullptr) {
        return std::nullopt;
    }
    return workload.sweep.front().param;
}

JsonValue startingValue(const Workload& workload, const OpDef& op, const AttributeSpec& attribute) {
    if (attribute.type == AttributeType::Expression) {
        return std::string(); // The first wire, or the user, writes it.
    }
    if (const auto size = sweptSize(workload); size && op.kind == OpKind::Source && attribute.name == "shape") {
        return JsonList{*size, kStarterWidth};
    }
    return parseJson(attribute.example);
}

std::string_view idStem(const OpDef& op) {
    if (op.kind == OpKind::Source || op.kind == OpKind::FileSource) {
        return "x";
    }
    return op.name.substr(op.name.find('.') + 1);
}

std::string_view readerFor(std::string_view pattern) {
    if (pattern.find(".tfrec") != std::string_view::npos) {
        return "data.tfrecord";
    }
    return pattern.find(".sqlite") != std::string_view::npos || pattern.ends_with(".db") ? "data.sql" : "data.csv";
}

} // namespace

DrawnNode starterNode(const Workload& workload, const OpDef& op, NameSet& taken) {
    DrawnNode node{.id = takeFreshName(taken, idStem(op)), .op = std::string(op.name)};
    node.inputs.resize(op.minimumInputs());
    if (op.code == OpCode::DataRange) {
        node.inputs = {sweptSize(workload).value_or(kStarterCount)};
    }
    for (const AttributeSpec& attribute : op.attributes) {
        if (attribute.isRequired()) {
            setKey(node.attributes, attribute.name, startingValue(workload, op, attribute));
        }
    }
    startBodies(node, op, taken);
    return node;
}

void startReading(const Workload& workload, DrawnNode& stage, std::string_view pattern, NameSet& taken) {
    DrawnGraph& body = stage.bodies.front();
    if (body.args.size() != 1 || body.nodes.size() != 2 || !isOp(body.nodes.back(), OpCode::DataSlices) ||
        formulaOf(body.nodes.front()) != flattened(body.args.front())) {
        return;
    }
    body.args = {takeFreshName(taken, "file")};
    DrawnNode reader = starterNode(workload, *findOp(readerFor(pattern)), taken);
    reader.inputs = {body.args.front()};
    body.outputs = {reader.id};
    body.nodes = {std::move(reader)};
}

} // namespace opscope

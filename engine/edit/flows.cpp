#include "engine/edit/flows.h"

#include "engine/edit/names.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

using enum Flow::Kind;

/// Spares the stack where a file chains thousands of stages.
constexpr int kMostDepth = 400;

bool passesAnything(const DrawnNode& node) {
    return isOp(node, OpCode::Call) || isOp(node, OpCode::HostCall);
}

Flow::Kind wantedByPort(const DrawnNode& node, std::size_t index) {
    const OpDef* op = findOp(node.op);
    if (op == nullptr || passesAnything(node)) {
        return Unknown;
    }
    const Takes takes = op->inputs.empty() ? Takes::Tensor : op->input(index).takes;
    return takes == Takes::Tensor ? Tensor : (takes == Takes::Stream ? Stream : Path);
}

Flow::Kind wantedOfBody(const DrawnNode& owner) {
    if (findOp(owner.op) == nullptr || passesAnything(owner) || isOp(owner, OpCode::Cond)) {
        return Unknown;
    }
    return flattensStreams(owner) ? Stream : Tensor;
}

std::string_view nameOf(Flow::Kind kind) {
    return kind == Stream ? "a stream" : (kind == Path ? "a path" : "a tensor");
}

std::string_view remedy(const Flow& given, Flow::Kind wanted) {
    if (given.kind == Path) {
        return "a path can only go into a reader, such as data.csv";
    }
    if (wanted == Path) {
        return "put the reader in the body of a data.flat_map or data.interleave over data.files, or set its path";
    }
    return wanted == Stream ? "data.slices makes a stream of a tensor"
                            : "data.collect and data.reduce make tensors of a stream";
}

} // namespace

Flows::Flows(const Workload& workload) : m_workload(workload) {
    locate(workload.graph, "");
}

void Flows::locate(const DrawnGraph& graph, const std::string& path) {
    for (const DrawnNode& node : graph.nodes) {
        m_graphPaths[&node] = path;
        for (const DrawnGraph& body : node.bodies) {
            locate(body, bodyPath(nodePath(path, node.id), body.role));
        }
    }
}

Flow Flows::from(const Outlet& outlet) const {
    const DrawnGraph* graph = findGraph(m_workload, outlet.graph);
    if (graph == nullptr || m_depth == kMostDepth) {
        return {};
    }
    // The entry is unknown while it is being worked out, which ends a cycle.
    const auto [entry, isNew] = m_known.try_emplace(outlet);
    if (isNew) {
        ++m_depth;
        if (const DrawnNode* node = findChild(*graph, outlet.name)) {
            entry->second = ofNode(*node, static_cast<std::size_t>(outlet.output));
        } else if (const DrawnNode* owner = findNode(m_workload, ownerPathOf(m_workload, outlet.graph))) {
            const auto arg = std::ranges::find(graph->args, outlet.name);
            entry->second = ofArg(*owner, static_cast<std::size_t>(arg - graph->args.begin()));
        }
        --m_depth;
    }
    return entry->second;
}

Flow Flows::ofReference(const std::string& graphPath, const std::string& text) const {
    const std::optional<Reference> reference = parseReference(text);
    const std::optional<Outlet> outlet = reference ? findDefinition(m_workload, graphPath, *reference) : std::nullopt;
    return outlet ? from(*outlet) : Flow();
}

Flow Flows::into(const DrawnNode& node, std::size_t index) const {
    const auto* text = index < node.inputs.size() ? node.inputs[index].as<std::string>() : nullptr;
    return text == nullptr ? Flow() : ofReference(m_graphPaths.at(&node), *text);
}

Flow Flows::ofBodyOutput(const DrawnNode& node, std::size_t body, std::size_t index) const {
    if (body >= node.bodies.size() || index >= node.bodies[body].outputs.size()) {
        return {};
    }
    const DrawnGraph& graph = node.bodies[body];
    return ofReference(bodyPath(nodePath(m_graphPaths.at(&node), node.id), graph.role), graph.outputs[index]);
}

Flow Flows::ofArg(const DrawnNode& owner, std::size_t index) const {
    if (passesAnything(owner)) {
        return into(owner, index);
    }
    if (!takesElements(owner) || index < carriedCount(owner)) {
        return {Tensor};
    }
    const std::vector<Flow::Kind> parts = into(owner, 0).parts;
    index -= carriedCount(owner);
    return {index < parts.size() ? parts[index] : Unknown};
}

Flow Flows::ofNode(const DrawnNode& node, std::size_t output) const {
    if (findOp(node.op) == nullptr) {
        return {};
    }
    if (isOfKind(node, OpKind::Stage)) {
        return {Stream, partsOf(node)};
    }
    if (passesAnything(node) || isOp(node, OpCode::Cond)) {
        const Flow first = ofBodyOutput(node, 0, output);
        return first.kind == Unknown ? ofBodyOutput(node, 1, output) : first;
    }
    // A formula that is only a name passes on whatever that is.
    const Flow named =
        isOfKind(node, OpKind::Expression) ? ofReference(m_graphPaths.at(&node), formulaOf(node)) : Flow();
    return named.kind == Unknown ? Flow{Tensor} : named;
}

std::vector<Flow::Kind> Flows::partsOf(const DrawnNode& stage) const {
    const auto tensors = [](std::size_t count) { return std::vector(count, Tensor); };
    switch (findOp(stage.op)->code) {
    case OpCode::DataRange:
    case OpCode::DataCsv:
    case OpCode::DataSql:
        return {Tensor};
    case OpCode::DataFiles:
        return {Path};
    case OpCode::DataSlices:
        return tensors(stage.inputs.size());
    case OpCode::DataTfRecord: {
        const JsonValue* features = findKey(stage.attributes, "features");
        const auto* list = features == nullptr ? nullptr : features->as<JsonList>();
        return tensors(list == nullptr ? 0 : list->size());
    }
    case OpCode::DataMap: {
        std::vector<Flow::Kind> parts = tensors(stage.bodies.empty() ? 0 : stage.bodies.front().outputs.size());
        for (std::size_t index = 0; index < parts.size(); ++index) {
            parts[index] = ofBodyOutput(stage, 0, index).kind == Path ? Path : Tensor;
        }
        return parts;
    }
    default:
        return (flattensStreams(stage) ? ofBodyOutput(stage, 0, 0) : into(stage, 0)).parts;
    }
}

std::size_t Flows::outputCount(const DrawnNode& node) const {
    if (isOfKind(node, OpKind::Stage)) {
        return 1;
    }
    std::size_t count = isOp(node, OpCode::DataCollect) ? into(node, 0).parts.size() : 0;
    for (const DrawnGraph& body : node.bodies) {
        count = std::max(count, body.outputs.size());
    }
    return std::max<std::size_t>(count, 1);
}

std::size_t Flows::partCount(const DrawnNode& node) const {
    return isOfKind(node, OpKind::Stage) ? from({m_graphPaths.at(&node), node.id}).parts.size() : 0;
}

Flow::Kind flowWantedBy(const Workload& workload, const Inlet& inlet) {
    if (inlet.kind == Inlet::Kind::NodePort) {
        return wantedByPort(*findNode(workload, inlet.path), inlet.index);
    }
    return inlet.path.empty() ? Tensor : wantedOfBody(*findNode(workload, ownerPathOf(workload, inlet.path)));
}

std::optional<std::string> whyNotThisFlow(const Workload& workload, const Wire& wire) {
    const Flow::Kind wanted = flowWantedBy(workload, wire.to);
    std::string reader = "an output of the workload must be";
    if (wire.to.kind == Inlet::Kind::NodePort) {
        reader = fmt::format("this port of '{}' takes", findNode(workload, wire.to.path)->id);
    } else if (!wire.to.path.empty()) {
        reader = fmt::format("the body of '{}' must give", findNode(workload, ownerPathOf(workload, wire.to.path))->id);
    }
    const Flow given = Flows(workload).from(wire.from);
    if (wanted == Unknown || given.kind == Unknown || given.kind == wanted) {
        return std::nullopt;
    }
    return fmt::format("'{}' is {}, but {} {}; {}", wire.from.name, nameOf(given.kind), reader, nameOf(wanted),
                       remedy(given, wanted));
}

} // namespace opscope

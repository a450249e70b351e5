#include "engine/edit/fits.h"

#include "engine/check/inspect.h"
#include "engine/edit/edits.h"
#include "engine/edit/flows.h"
#include "engine/edit/follow_streams.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/shown_types.h"
#include "engine/edit/value_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// Stands in for a size that depends on data.
constexpr std::int64_t kAnySize = 4;

bool isFree(const Workload& workload, const std::string& path, const InputPort& port) {
    const std::optional<Reference> reference = port.reference();
    if (!reference) {
        return port.value == JsonValue();
    }
    return !resolve(workload, graphPathOf(path), *reference) && findKey(workload.params, reference->name) == nullptr;
}

bool lacksInputs(const Workload& workload, const std::string& path) {
    return std::ranges::any_of(inputPorts(*findNode(workload, path)), [&](const InputPort& port) {
        return port.kind != InputPort::Kind::Spare && isFree(workload, path, port);
    });
}

std::string problemAt(const Inspection& inspection, const std::string& path) {
    const auto problem = std::ranges::find(inspection.problems, path, &Problem::node);
    return problem == inspection.problems.end() ? "" : problem->message;
}

/// For a node that lacks other inputs, of which the checker says only that.
std::optional<std::string> whyNotThisDType(const DrawnNode& node, std::size_t port, const ShownTensor& given) {
    const OpDef* op = findOp(node.op);
    const std::optional<DType> dtype = findDType(given.dtype);
    if (op == nullptr || op->inputs.empty() || !dtype || accepts(op->input(port).accepted, *dtype)) {
        return std::nullopt;
    }
    return fmt::format("'{}' of {} takes no {}; put a cast between them", op->input(port).name, op->name, given.dtype);
}

/// One source of that type, so that trying an op costs little however large the workload is.
Workload standInFor(const Workload& workload, const ShownTensor& tensor) {
    Workload standIn{.params = workload.params};
    DrawnNode& source = nodeAt(standIn, addNode(standIn, "", "fill", {}));
    JsonList shape;
    for (const std::string& size : tensor.sizes) {
        shape.push_back(size == "?" ? JsonValue(kAnySize) : parseScalarText(size));
    }
    setKey(source.attributes, "shape", shape);
    setKey(source.attributes, "dtype", tensor.dtype);
    setKey(source.attributes, "value", tensor.dtype == "bool" ? JsonValue(true) : JsonValue(std::int64_t{1}));
    return standIn;
}

/// The port for the data that a new node works on, if that is free and can take the outlet.
std::optional<Inlet> mainPortFor(const Workload& workload, const Outlet& outlet, const std::string& path) {
    const DrawnNode& node = *findNode(workload, path);
    const std::vector<InputPort> ports = inputPorts(node);
    const Inlet inlet{Inlet::Kind::NodePort, path, isOp(node, OpCode::Scan) ? 1U : 0U};
    const bool fits = inlet.index < ports.size() && isFree(workload, path, ports[inlet.index]) &&
                      !whyNotConnect(workload, {outlet, inlet});
    return fits ? std::optional(inlet) : std::nullopt;
}

bool takesTensor(const OpDef& op, Workload standIn) {
    const Outlet source{"", standIn.graph.nodes.front().id};
    const std::string path = addNode(standIn, "", op.name, {});
    const std::optional<Inlet> inlet = mainPortFor(standIn, source, path);
    return inlet && !whyNotFit(standIn, inspect(standIn), {source, *inlet});
}

bool takesFlow(const OpDef& op, Flow::Kind kind) {
    if (op.inputs.empty()) {
        return (op.kind == OpKind::Expression || op.kind == OpKind::MapSpec) && kind != Flow::Kind::Stream &&
               kind != Flow::Kind::Path;
    }
    const Takes takes = op.inputs.front().takes;
    return kind == Flow::Kind::Unknown ||
           takes ==
               (kind == Flow::Kind::Stream ? Takes::Stream : (kind == Flow::Kind::Path ? Takes::Path : Takes::Tensor));
}

template <class Test>
std::vector<const OpDef*> drawableOps(const Test& test) {
    std::vector<const OpDef*> ops;
    for (const OpDef& op : opTable()) {
        if (op.isDrawable() && test(op)) {
            ops.push_back(&op);
        }
    }
    return ops;
}

void collectFreeInlets(const Workload& workload, const std::string& graphPath, std::vector<Inlet>& inlets) {
    const DrawnGraph& graph = *findGraph(workload, graphPath);
    for (const DrawnNode& node : graph.nodes) {
        const std::string path = nodePath(graphPath, node.id);
        const std::vector<InputPort> ports = inputPorts(node);
        for (std::size_t index = 0; index < ports.size(); ++index) {
            if (isFree(workload, path, ports[index])) {
                inlets.push_back({Inlet::Kind::NodePort, path, index});
            }
        }
        for (const DrawnGraph& body : node.bodies) {
            collectFreeInlets(workload, bodyPath(path, body.role), inlets);
        }
    }
}

} // namespace

std::optional<std::string> whyNotFit(const Workload& workload, const Inspection& inspection, const Wire& wire) {
    if (auto reason = whyNotConnect(workload, wire); reason || wire.to.kind == Inlet::Kind::GraphOutput) {
        return reason;
    }
    const DrawnNode& node = *findNode(workload, wire.to.path);
    if (isOp(node, OpCode::Expr) && inputPorts(node)[wire.to.index].kind == InputPort::Kind::Spare) {
        return std::nullopt;
    }
    Workload draft = workload;
    connectWire(draft, wire);
    followStreams(workload, draft);
    if (lacksInputs(draft, wire.to.path)) {
        const std::optional<ShownTensor> given = tensorAt(inspection, wire.from);
        return given ? whyNotThisDType(node, wire.to.index, *given) : std::nullopt;
    }
    const std::string problem = problemAt(inspect(draft), wire.to.path);
    return problem.empty() || problem == problemAt(inspection, wire.to.path) ? std::nullopt : std::optional(problem);
}

std::vector<const OpDef*> opsThatTake(const Workload& workload, const Inspection& inspection, const Outlet& outlet) {
    if (const std::optional<ShownTensor> tensor = tensorAt(inspection, outlet)) {
        const Workload standIn = standInFor(workload, *tensor);
        return drawableOps([&](const OpDef& op) { return takesTensor(op, standIn); });
    }
    const Flow::Kind kind = Flows(workload).from(outlet).kind;
    return drawableOps([kind](const OpDef& op) { return takesFlow(op, kind); });
}

std::vector<const OpDef*> opsThatFeed(const Workload& workload, const Inlet& inlet) {
    const Flow::Kind wanted = flowWantedBy(workload, inlet);
    return drawableOps([wanted](const OpDef& op) {
        return wanted == Flow::Kind::Unknown ||
               wanted == (op.kind == OpKind::Stage ? Flow::Kind::Stream : Flow::Kind::Tensor);
    });
}

void connectToNewNode(Workload& workload, const Outlet& outlet, const std::string& path) {
    if (const std::optional<Inlet> inlet = mainPortFor(workload, outlet, path)) {
        connectWire(workload, {outlet, *inlet});
    }
}

std::vector<Inlet> freeInletsFor(const Workload& workload, const Outlet& outlet) {
    const std::vector<std::string>& outputs = findGraph(workload, outlet.graph)->outputs;
    std::vector<Inlet> inlets{{Inlet::Kind::GraphOutput, outlet.graph,
                               static_cast<std::size_t>(std::ranges::find(outputs, "") - outputs.begin())}};
    collectFreeInlets(workload, outlet.graph, inlets);
    std::erase_if(inlets, [&](const Inlet& inlet) { return whyNotConnect(workload, {outlet, inlet}).has_value(); });
    return inlets;
}

} // namespace opscope

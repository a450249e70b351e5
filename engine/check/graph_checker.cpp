#include "engine/check/graph_checker.h"

#include "engine/check/call_checker.h"
#include "engine/check/mapspec_checker.h"
#include "engine/check/node_order.h"
#include "engine/check/reader_checker.h"
#include "engine/check/stream_checker.h"
#include "engine/errors.h"
#include "engine/streams/stream_traits.h"
#include "engine/workload/suggest.h"
#include "kernels/tensor/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace opscope {
namespace {

bool isDeviceName(std::string_view name) {
    for (const std::string_view backend : {"cuda:", "opencl:"}) {
        if (name.starts_with(backend) && name.size() > backend.size()) {
            return name.find_first_not_of("0123456789", backend.size()) == std::string_view::npos;
        }
    }
    return name == "cpu" || name == "gpu";
}

std::string requestedDevice(const JsonValue& json, const Params& params) {
    std::string name = json.as<std::string>() != nullptr ? resolveWord(*json.as<std::string>(), params) : toJson(json);
    if (!isDeviceName(name)) {
        throw OperandError(fmt::format("'device' must be cpu, gpu, cuda:N or opencl:N, but is '{}'{}", name,
                                       didYouMean(name, {"cpu", "gpu", "cuda:0", "opencl:0"})));
    }
    return name;
}

Operands inputsOf(const DrawnNode& node, const Scope& scope) {
    Operands operands;
    for (const JsonValue& input : node.inputs) {
        if (const auto* reference = input.as<std::string>()) {
            operands.push_back(scope.find(*reference));
        } else if (std::optional<Literal> literal = literalFromJson(input)) {
            operands.emplace_back(std::move(*literal));
        } else {
            throw OperandError(
                fmt::format("input {} is not connected; wire a value to it, or give it a number", operands.size() + 1));
        }
    }
    return operands;
}

void checkBodies(const OpDef& op, const DrawnNode& node) {
    for (const DrawnGraph& body : node.bodies) {
        if (std::ranges::find(op.bodies, body.role) == op.bodies.end()) {
            throw OperandError(
                fmt::format("{} takes no '{}'{}", op.name, body.role,
                            op.bodies.empty() ? "" : fmt::format(", but {}", fmt::join(op.bodies, " and "))));
        }
    }
    for (const std::string_view role : op.bodies) {
        if (std::ranges::find(node.bodies, role, &DrawnGraph::role) == node.bodies.end()) {
            throw OperandError(fmt::format("{} needs '{}', with its nodes and outputs", op.name, role));
        }
    }
}

Operands checkCompound(GraphChecker& checker, const ControlNode& node) {
    const auto operandsOf = [](const ValueIds& values) { return Operands(values.begin(), values.end()); };
    if (node.op.kind == OpKind::Stage) {
        return {checkStage(checker, node)};
    }
    switch (node.op.code) {
    case OpCode::Call:
    case OpCode::HostCall:
        return checkCall(checker, node);
    case OpCode::Cond:
        return checkCond(checker, node);
    case OpCode::MapSpec:
        return operandsOf(checkMapSpec(checker, node));
    case OpCode::DataCollect:
        return operandsOf(checkCollect(checker, node));
    default:
        return operandsOf(checkLoop(checker, node));
    }
}

std::string describeCycle(const DrawnGraph& graph, const std::vector<std::size_t>& cycle) {
    constexpr std::size_t kMostShown = 8;
    std::string text;
    for (std::size_t step = 0; step < std::min(cycle.size(), kMostShown); ++step) {
        text += graph.nodes[cycle[step]].id + " reads ";
    }
    return fmt::format("it is in a cycle: {}{}{}; remove one of these wires, or use while or scan to repeat a step",
                       text, cycle.size() > kMostShown ? "... " : "", graph.nodes[cycle.front()].id);
}

/// Moves the top-level sources, and the numbers that they read, out of the timed call.
void separateSources(Program& program, const ValueIds& sourceValues) {
    Block& root = program.graph.root;
    const std::unordered_set<ValueId> sources(sourceValues.begin(), sourceValues.end());
    std::unordered_set<ValueId> moved;
    for (const Node& node : root.nodes) {
        if (!node.outputs.empty() && sources.contains(node.outputs.front())) {
            root.args.push_back(node.outputs.front());
            moved.insert(node.outputs.front());
            moved.insert(node.inputs.begin(), node.inputs.end());
        }
    }
    for (Node& node : std::exchange(root.nodes, {})) {
        const bool isMoved = !node.outputs.empty() && moved.contains(node.outputs.front());
        (isMoved ? program.sources : root).nodes.push_back(std::move(node));
    }
    program.sources.outputs = root.args;
}

} // namespace

GraphChecker::GraphChecker(const Workload& workload, const Params& params, std::vector<std::string> symbolic,
                           Inspection* inspection)
    : m_workload(workload), m_ops(m_program, params, workload.folder), m_symbolic(std::move(symbolic)),
      m_inspection(inspection) {}

Program GraphChecker::check() {
    Scope scope;
    declareParams(scope);
    attempt("", [&] {
        m_program.graph.root = m_ops.builder().block({}, [&] {
            const SiteId site = m_program.sites.add({"", "outputs"});
            ValueIds outputs;
            for (const Operand& output : graph(m_workload.graph, scope, {})) {
                outputs.push_back(m_ops.tensor(output, site));
            }
            return outputs;
        });
        if (m_workload.graph.outputs.empty()) {
            throw OperandError("the workload has no outputs, so nothing would run; name a node in 'outputs'");
        }
    });
    removeUnusedNodes(m_program.graph.root, [](const Node&) { return true; });
    separateSources(m_program, m_topLevelSources);
    forEachNode(m_program.graph.root, [&](const Node& node) {
        if (isStage(node) && asksForThreads(node) && !node.detailAs<StageDetail>().isOrdered) {
            m_program.isOrdered = false;
        }
    });
    return std::move(m_program);
}

void GraphChecker::declareParams(Scope& scope) {
    for (const auto& param : m_ops.params()) {
        attempt("", [&] {
            const auto& [name, json] = param;
            scope.declare(name);
            std::optional<Literal> literal = literalFromJson(json);
            if (!literal) {
                throw OperandError(fmt::format("the parameter '{}' must be a number, a boolean or a word", name));
            }
            if (std::ranges::find(m_symbolic, name) != m_symbolic.end()) {
                literal->formula = name;
            }
            scope.define(name, {*literal});
        });
    }
}

Scope GraphChecker::bindArgs(const DrawnGraph& graph, const Operands& args, const Scope& outer, const Origin& owner) {
    if (graph.args.size() != args.size()) {
        throw OperandError(fmt::format("'{}' has {} arg(s), but is given {} value(s); it needs one arg for each",
                                       graph.role, graph.args.size(), args.size()));
    }
    Scope scope(&outer);
    for (std::size_t index = 0; index < args.size(); ++index) {
        scope.declare(graph.args[index]);
        scope.define(graph.args[index], {args[index]});
        noteTypes(nodePath(bodyPath(owner.path, graph.role), graph.args[index]), {args[index]});
    }
    return scope;
}

Operands GraphChecker::body(const DrawnGraph& graph, const ValueIds& args, const Scope& outer, const Origin& owner) {
    return bodyOn(graph, {args.begin(), args.end()}, outer, owner);
}

Operands GraphChecker::bodyOn(const DrawnGraph& graph, const Operands& args, const Scope& outer, const Origin& owner) {
    Scope scope = bindArgs(graph, args, outer, owner);
    Operands outputs = this->graph(graph, scope, {bodyPath(owner.path, graph.role), owner.device});
    if (outputs.empty() && !args.empty()) {
        throw OperandError(fmt::format("'{}' has no outputs; name at least one", graph.role));
    }
    return outputs;
}

Operands GraphChecker::graph(const DrawnGraph& drawn, Scope& scope, const Origin& place) {
    const auto pathOf = [&](std::size_t index) { return nodePath(place.path, drawn.nodes[index].id); };
    std::vector<bool> isSound(drawn.nodes.size());
    for (std::size_t index = 0; index < drawn.nodes.size(); ++index) {
        isSound[index] = attempt(pathOf(index), [&] { scope.declare(drawn.nodes[index].id); });
    }
    const NodeOrder order = orderNodes(drawn);
    for (const std::vector<std::size_t>& cycle : order.cycles) {
        m_problems.push_back({{pathOf(cycle.front()), describeCycle(drawn, cycle)}});
    }
    for (const std::size_t index : order.sorted) {
        const Origin origin{pathOf(index), place.device};
        attempt(origin.path, [&] {
            if (!isSound[index]) {
                return;
            }
            Operands outputs = node(drawn.nodes[index], scope, origin);
            noteTypes(origin.path, outputs);
            scope.define(drawn.nodes[index].id, std::move(outputs));
        });
    }
    Operands outputs;
    for (const std::string& output : drawn.outputs) {
        try {
            outputs.push_back(scope.find(output));
        } catch (const OperandError& error) {
            throw OperandError(fmt::format("in the outputs of {}: {}",
                                           drawn.role.empty() ? "the workload" : "'" + drawn.role + "'", error.what()));
        }
    }
    return outputs;
}

Operands GraphChecker::node(const DrawnNode& drawn, const Scope& scope, Origin origin) {
    const OpDef& op = requireOp(drawn.op);
    if (const JsonValue* device = findKey(drawn.attributes, "device")) {
        origin.device = requestedDevice(*device, m_ops.params());
    }
    const Attributes attributes(op, drawn.attributes, scope, m_ops.params());
    checkBodies(op, drawn);
    checkInputCount(op, drawn.inputs.size());
    const Operands operands = inputsOf(drawn, scope);
    if (op.kind == OpKind::Expression) {
        return {m_ops.formula(attributes.text("text"), scope, origin)};
    }
    if (!op.bodies.empty() || op.kind == OpKind::Stage || op.kind == OpKind::Sink) {
        return checkCompound(*this, {op, drawn, operands, attributes, scope, origin});
    }
    const Operand result = op.kind == OpKind::FileSource ? checkFileSource(m_ops, op, attributes, origin)
                                                         : m_ops.apply(op, operands, attributes, origin);
    const bool isSource = op.kind == OpKind::Constant || op.kind == OpKind::Source || op.kind == OpKind::FileSource;
    if (isSource && origin.path == drawn.id) {
        m_topLevelSources.push_back(std::get<ValueId>(result));
    }
    return {result};
}

void GraphChecker::noteTypes(const std::string& path, const Operands& outputs) {
    if (m_inspection == nullptr) {
        return;
    }
    std::vector<std::string>& types = m_inspection->types[path];
    types.clear();
    for (const Operand& output : outputs) {
        types.push_back(m_ops.describeOperand(output));
    }
}

void GraphChecker::recordCurrentException(const std::string& path) {
    try {
        throw;
    } catch (const AlreadyReported&) {
        return;
    } catch (const ShapeError& error) {
        m_problems.push_back({{path, error.what()}, true});
    } catch (const OperandError& error) {
        m_problems.push_back({{path, error.what()}});
    } catch (const InputError& error) {
        m_problems.push_back({{path, error.problem()}});
    }
}

} // namespace opscope

#include "engine/check/call_checker.h"

#include "engine/check/checked_stream.h"
#include "engine/streams/stage_detail.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// A stream is read after the call that made it has returned, so the body's nodes take the call's place. The call
/// itself stays only to give the args their values.
void spliceCall(Builder& builder, Node call, Block body) {
    Block identity;
    for (const ValueId arg : body.args) {
        identity.args.push_back(builder.values().add(builder.values()[arg]));
    }
    identity.outputs = identity.args;
    call.bodies = {std::move(identity)};
    call.outputs = body.args;
    builder.append({std::move(call)});
    builder.append(std::move(body.nodes));
}

/// The type that holds for the results of both branches.
TensorType commonType(TensorType type, const TensorType& other, const std::string& what) {
    if (type.dtype != other.dtype || type.rank() != other.rank()) {
        throw OperandError(fmt::format("{} is {} in 'then' but {} in 'else'; the branches need one dtype and rank, so "
                                       "cast or reshape one",
                                       what, describe(type), describe(other)));
    }
    for (int axis = 0; axis < type.rank(); ++axis) {
        if (!sameSize(type.shape[axis], other.shape[axis])) {
            type.shape[axis] = Dim::unknown();
        }
    }
    return type;
}

class CondChecker {
public:
    CondChecker(GraphChecker& checker, const ControlNode& source)
        : m_checker(checker), m_ops(checker.ops()), m_builder(m_ops.builder()), m_source(source),
          m_node{.op = OpCode::Cond, .site = m_ops.addSite(source.op, source.origin)} {}

    Operands check() {
        m_node.inputs = {m_ops.test(m_source.operands[0], m_node.site)};
        bool areSound = true;
        for (const std::string_view role : m_source.op.bodies) {
            areSound &= m_checker.attempt(m_source.origin.path, [&] { addBranch(role); });
        }
        if (!areSound) {
            throw AlreadyReported();
        }
        if (m_results[0].size() != m_results[1].size()) {
            throw OperandError(fmt::format("'then' has {} output(s) and 'else' has {}; the branches need as many",
                                           m_results[0].size(), m_results[1].size()));
        }
        if (!std::ranges::all_of(m_results[0], canBeTensor)) {
            hoistStreamStates();
        }
        Operands outputs;
        std::vector<ValueInfo> tensors;
        for (std::size_t index = 0; index < m_results[0].size(); ++index) {
            outputs.push_back(join(index, tensors));
        }
        const ValueIds values = m_builder.node(std::move(m_node), tensors);
        auto next = values.begin();
        for (Operand& output : outputs) {
            output = canBeTensor(output) ? Operand(*next++) : output;
        }
        return outputs;
    }

private:
    void addBranch(std::string_view role) {
        m_node.bodies.push_back(m_builder.block({}, [&] {
            Operands results = m_checker.body(m_source.body(role), {}, m_source.scope, m_source.origin);
            ValueIds tensors;
            for (Operand& result : results) {
                if (!std::holds_alternative<StreamRef>(result)) {
                    result = tensors.emplace_back(m_ops.denseTensor(result, m_node.site));
                }
            }
            m_results.push_back(std::move(results));
            return tensors;
        }));
    }

    /// A branch that gives a stream runs again for each pass, but its caches and shuffles have to outlast a pass.
    void hoistStreamStates() {
        const auto isState = [](const Node& node) { return node.op == OpCode::StreamState; };
        for (Block& branch : m_node.bodies) {
            std::vector<Node> states;
            std::ranges::copy_if(branch.nodes, std::back_inserter(states), isState);
            std::erase_if(branch.nodes, isState);
            m_builder.append(std::move(states));
        }
    }

    /// The stream for this output, or a placeholder for a tensor, whose type is added to `tensors`.
    Operand join(std::size_t index, std::vector<ValueInfo>& tensors) {
        const Operand& chosen = m_results[0][index];
        const Operand& other = m_results[1][index];
        if (canBeTensor(chosen) && canBeTensor(other)) {
            tensors.push_back({commonType(m_builder.type(std::get<ValueId>(chosen)),
                                          m_builder.type(std::get<ValueId>(other)), fmt::format("output {}", index))});
            return ValueId{};
        }
        if (canBeTensor(chosen) || canBeTensor(other) ||
            !std::ranges::equal(std::get<StreamRef>(chosen)->parts, std::get<StreamRef>(other)->parts, {},
                                &StreamPart::isPath, &StreamPart::isPath)) {
            throw OperandError(fmt::format("output {} is {} in 'then' but {} in 'else'; the branches have to agree",
                                           index, m_ops.describeOperand(chosen), m_ops.describeOperand(other)));
        }
        return choose(index);
    }

    StreamRef choose(std::size_t index) {
        StreamParts parts = std::get<StreamRef>(m_results[0][index])->parts;
        for (std::size_t part = 0; part < parts.size(); ++part) {
            parts[part].type = commonType(parts[part].type, std::get<StreamRef>(m_results[1][index])->parts[part].type,
                                          fmt::format("part {} of output {}", part, index));
        }
        Node stage{.op = OpCode::DataChoose,
                   .site = m_ops.addSite(opDef(OpCode::DataChoose), m_source.origin),
                   .inputs = m_node.inputs,
                   .detail = std::make_shared<const StageDetail>()};
        for (std::size_t branch = 0; branch < m_results.size(); ++branch) {
            stage.bodies.push_back(m_builder.block({}, [&] {
                m_builder.append(m_node.bodies[branch].nodes);
                return addStages(m_builder, *std::get<StreamRef>(m_results[branch][index]));
            }));
        }
        return makeStream(std::move(stage), std::move(parts), nullptr);
    }

    GraphChecker& m_checker;
    OpChecker& m_ops;
    Builder& m_builder;
    const ControlNode& m_source;
    Node m_node;
    std::vector<Operands> m_results;
};

} // namespace

Operands checkCall(GraphChecker& checker, const ControlNode& node) {
    OpChecker& ops = checker.ops();
    ValueTable& values = ops.builder().values();
    Node call{
        .op = node.op.code, .site = ops.addSite(node.op, node.origin), .loop = {.lock = node.attributes.flag("lock")}};
    const auto tensor = [&](const Operand& operand) {
        return call.op == OpCode::Call ? ops.tensor(operand, call.site) : ops.denseTensor(operand, call.site);
    };
    Operands given = node.operands;
    ValueIds args;
    for (Operand& operand : given) {
        if (canBeTensor(operand)) {
            operand = args.emplace_back(values.add(values[call.inputs.emplace_back(tensor(operand))]));
        }
    }
    Operands results;
    bool givesStream = false;
    Block body = ops.builder().block(args, [&] {
        results = checker.bodyOn(node.body(), given, node.scope, node.origin);
        ValueIds outputs;
        for (Operand& result : results) {
            if (canBeTensor(result) || call.op == OpCode::HostCall) {
                result = outputs.emplace_back(tensor(result));
            } else {
                givesStream = true;
            }
        }
        return outputs;
    });
    if (givesStream) {
        spliceCall(ops.builder(), std::move(call), std::move(body));
        return results;
    }
    std::vector<ValueInfo> types;
    types.reserve(body.outputs.size());
    for (const ValueId output : body.outputs) {
        types.push_back(values[output]);
    }
    call.bodies.push_back(std::move(body));
    const ValueIds outputs = ops.builder().node(std::move(call), types);
    return {outputs.begin(), outputs.end()};
}

Operands checkCond(GraphChecker& checker, const ControlNode& node) {
    return CondChecker(checker, node).check();
}

} // namespace opscope

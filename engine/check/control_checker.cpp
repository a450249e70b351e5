#include "engine/check/control_checker.h"

#include "engine/check/stream_checker.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace opscope {
namespace {

using Types = std::vector<TensorType>;

class LoopChecker {
public:
    LoopChecker(GraphChecker& checker, const ControlNode& source)
        : m_checker(checker), m_ops(checker.ops()), m_builder(m_ops.builder()), m_source(source),
          m_node{.op = source.op.code, .site = m_ops.addSite(source.op, source.origin)} {}

    ValueIds check() {
        for (const Operand& operand : std::span(m_source.operands).subspan(m_node.op == OpCode::DataReduce ? 1 : 0)) {
            m_node.inputs.push_back(m_node.op == OpCode::Map ? m_ops.tensor(operand, m_node.site)
                                                             : m_ops.denseTensor(operand, m_node.site));
        }
        const std::vector<ValueInfo> outputs = outputsOfBodies();
        for (const ValueInfo& output : outputs) {
            checkRank(output.type);
        }
        return m_builder.node(std::move(m_node), outputs);
    }

private:
    /// Checks the bodies of a loop at these carried types. The last body gives the next values.
    using LoopBodies = std::function<std::vector<Block>(const Types&)>;

    std::vector<ValueInfo> outputsOfBodies() {
        switch (m_node.op) {
        case OpCode::Map:
            return map();
        case OpCode::While:
            return whileLoop();
        case OpCode::Scan:
            return scan();
        default:
            return reduce();
        }
    }

    ValueIds newArgs(const Types& types) {
        ValueIds args;
        for (const TensorType& type : types) {
            args.push_back(m_builder.values().add({type}));
        }
        return args;
    }

    Block body(const ValueIds& args) { return body(args, {args.begin(), args.end()}); }

    Block body(const ValueIds& args, const Operands& given) {
        return m_builder.block(args, [&] {
            ValueIds outputs;
            for (const Operand& output : m_checker.bodyOn(m_source.body(), given, m_source.scope, m_source.origin)) {
                outputs.push_back(m_ops.denseTensor(output, m_node.site));
            }
            return outputs;
        });
    }

    /// The number of slices in the inputs from `first` on, whose slices' types are added to `slices`.
    Dim sliceInputs(std::size_t first, Types& slices) const {
        Dim count = Dim::unknown();
        for (std::size_t index = first; index < m_node.inputs.size(); ++index) {
            const ValueInfo& input = m_builder.values()[m_node.inputs[index]];
            if (input.type.rank() == 0) {
                throw OperandError(fmt::format("{} slices its inputs along axis 0, but input {} is the scalar {}; a "
                                               "body can read such a value by its name instead",
                                               m_source.op.name, index + 1, describe(input.type)));
            }
            const Dim rows = input.type.shape[0];
            if (count.isKnown() && rows.isKnown() && rows.size != count.size) {
                throw ShapeError(fmt::format("the inputs of {} need one size on axis 0, but have {} and {} rows",
                                             m_source.op.name, count.size, rows.size));
            }
            count = count.isKnown() ? count : rows;
            TensorType& slice = slices.emplace_back(TensorType{input.type.dtype, input.type.shape.from(1)});
            if (input.mayBeRagged) {
                slice.shape[0] = Dim::unknown();
            }
        }
        return count;
    }

    TensorType stacked(ValueId slice, Dim count) const {
        const TensorType type = withOwnUnknowns(m_builder.type(slice));
        return {type.dtype, type.shape.withLeading(count)};
    }

    std::vector<ValueInfo> map() {
        m_node.loop.parallel = m_source.attributes.atLeast("parallel", 1, 1);
        m_node.loop.chunk = m_source.attributes.atLeast("chunk", 1, 0);
        Types slices;
        const Dim count = sliceInputs(0, slices);
        const Symbol lastOuterSymbol = m_builder.values().newSymbol();
        std::vector<ValueInfo> outputs;
        for (const ValueId output : m_node.bodies.emplace_back(body(newArgs(slices))).outputs) {
            const Shape& shape = m_builder.shape(output);
            const bool variesBySlice = shape.rank() > 0 && !shape[0].isKnown() && shape[0].symbol > lastOuterSymbol;
            outputs.push_back({stacked(output, count), variesBySlice});
        }
        return outputs;
    }

    Block test(const ValueIds& args) {
        return m_builder.block(args, [&] {
            const Scope scope =
                m_checker.bindArgs(m_source.body(), {args.begin(), args.end()}, m_source.scope, m_source.origin);
            const Operand result = m_ops.formula(m_source.attributes.text("test"), scope, m_source.origin);
            return ValueIds{m_ops.test(result, m_node.site)};
        });
    }

    std::vector<ValueInfo> whileLoop() {
        constexpr std::int64_t kDefaultMaxSteps = 1'000'000'000;
        m_node.loop.carried = m_node.inputs.size();
        m_node.loop.maxSteps = m_source.attributes.atLeast("max_steps", 0, kDefaultMaxSteps);
        m_node.loop.drawnMaxSteps = m_node.loop.maxSteps;
        m_node.loop.unroll = m_source.attributes.atLeast("unroll", 1, 1);
        return settleCarried([&](const Types& carried) {
            const ValueIds args = newArgs(carried);
            Block step = body(args);
            if (step.outputs.size() != args.size()) {
                throw OperandError(fmt::format("the body must give one next value for each of its {} arg(s), but has "
                                               "{} output(s)",
                                               args.size(), step.outputs.size()));
            }
            return std::vector<Block>{test(args), std::move(step)};
        });
    }

    std::vector<ValueInfo> scan() {
        const auto carried = static_cast<std::size_t>(m_source.attributes.atLeast("carry", 0, 1));
        if (carried >= m_node.inputs.size()) {
            throw OperandError(fmt::format("scan needs {} initial value(s) and then a tensor to slice, but has {} "
                                           "input(s); add one, or lower 'carry'",
                                           carried, m_node.inputs.size()));
        }
        m_node.loop.carried = carried;
        m_node.loop.unroll = m_source.attributes.atLeast("unroll", 1, 1);
        Types slices;
        const Dim count = sliceInputs(carried, slices);
        std::vector<ValueInfo> outputs = settleCarried([&](Types args) {
            args.insert(args.end(), slices.begin(), slices.end());
            Block step = body(newArgs(args));
            if (step.outputs.size() < carried) {
                throw OperandError(fmt::format("the body must start its outputs with {} next value(s), but has {}",
                                               carried, step.outputs.size()));
            }
            return std::vector<Block>{std::move(step)};
        });
        for (const ValueId output : std::span(m_node.bodies.front().outputs).subspan(carried)) {
            outputs.push_back({stacked(output, count)});
        }
        return outputs;
    }

    std::vector<ValueInfo> reduce() {
        const StreamRef stream = inputStream(m_ops, m_source);
        m_node.loop.carried = m_node.inputs.size();
        const Block stages = m_builder.block({}, [&] { return addStages(m_builder, *stream); });
        return settleCarried([&](const Types& carried) {
            ValueIds args = newArgs(carried);
            Operands given(args.begin(), args.end());
            std::ranges::copy(elementArgs(m_builder.values(), stream->parts, args), std::back_inserter(given));
            Block step = body(args, given);
            if (step.outputs.size() != carried.size()) {
                throw OperandError(fmt::format("the body must give one next value for each of the {} initial value(s) "
                                               "that follow the stream, but has {} output(s)",
                                               carried.size(), step.outputs.size()));
            }
            return std::vector<Block>{stages, std::move(step)};
        });
    }

    /// Makes each carried size unknown that the body changes. With `onlyOpenEnded`, a size that the body sets to a
    /// known number does not count. True if any was.
    bool relax(Types& carried, const Block& step, bool onlyOpenEnded) const {
        bool changed = false;
        for (std::size_t index = 0; index < carried.size(); ++index) {
            const TensorType& before = m_builder.type(step.args[index]);
            const TensorType& after = m_builder.type(step.outputs[index]);
            if (before.dtype != after.dtype || before.rank() != after.rank()) {
                throw OperandError(fmt::format("'{}' enters the body as {} but leaves it as {}; a carried value keeps "
                                               "its dtype and rank, so cast or reshape its initial value",
                                               m_source.body().args[index], describe(before), describe(after)));
            }
            for (int axis = 0; axis < before.rank(); ++axis) {
                Dim& dim = carried[index].shape[axis];
                const bool isRelaxed = !dim.isKnown() && dim.symbol == Symbol::Anonymous;
                if (!isRelaxed && !sameSize(before.shape[axis], after.shape[axis]) &&
                    !(onlyOpenEnded && after.shape[axis].isKnown())) {
                    dim = Dim::unknown();
                    changed = true;
                }
            }
        }
        return changed;
    }

    /// A size error in a nested body need not be one: the loop may grow its values before that body ever runs.
    bool hasGuardedSizeError(std::size_t firstProblem) const {
        const std::size_t bodyPrefix = m_source.origin.path.size() + 1;
        return std::ranges::any_of(std::span(m_checker.problems()).subspan(firstProblem), [&](const auto& problem) {
            return problem.isAboutSizes && problem.node.find('/', bodyPrefix) != std::string::npos;
        });
    }

    /// Checks the bodies with no carried size known, to find those that grow.
    bool relaxGrowing(Types& carried, const LoopBodies& bodiesAt) {
        Types open = carried;
        for (TensorType& type : open) {
            for (int axis = 0; axis < type.rank(); ++axis) {
                type.shape[axis] = Dim::unknown();
            }
        }
        const std::size_t problemCount = m_checker.problems().size();
        bool changed = false;
        m_checker.attempt(m_source.origin.path, [&] { changed = relax(carried, bodiesAt(open).back(), true); });
        m_checker.problems().resize(problemCount);
        return changed;
    }

    /// Checks the bodies again until the types of the carried values hold for every step.
    std::vector<ValueInfo> settleCarried(const LoopBodies& bodiesAt) {
        Types carried;
        for (std::size_t index = 0; index < m_node.loop.carried; ++index) {
            carried.push_back(m_builder.type(m_node.inputs[index]));
        }
        const std::size_t firstProblem = m_checker.problems().size();
        for (;;) {
            bool changed = false;
            const bool isSound = m_checker.attempt(m_source.origin.path, [&] {
                m_node.bodies = bodiesAt(carried);
                changed = relax(carried, m_node.bodies.back(), false);
            });
            if (!changed && hasGuardedSizeError(firstProblem) && m_checker.mayRetryLoop()) {
                changed = relaxGrowing(carried, bodiesAt);
            }
            if (!changed && !isSound) {
                throw AlreadyReported();
            }
            if (!changed) {
                break;
            }
            m_checker.problems().resize(firstProblem);
            if (!m_checker.mayRetryLoop()) {
                throw OperandError("too many loops that change their values' shapes lie inside one another");
            }
        }
        std::vector<ValueInfo> outputs;
        for (const TensorType& type : carried) {
            outputs.push_back({type});
        }
        return outputs;
    }

    GraphChecker& m_checker;
    OpChecker& m_ops;
    Builder& m_builder;
    const ControlNode& m_source;
    Node m_node;
};

} // namespace

const DrawnGraph& ControlNode::body(std::string_view role) const {
    return *std::ranges::find(drawn.bodies, role, &DrawnGraph::role);
}

ValueIds checkLoop(GraphChecker& checker, const ControlNode& node) {
    return LoopChecker(checker, node).check();
}

} // namespace opscope

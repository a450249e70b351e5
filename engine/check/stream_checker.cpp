#include "engine/check/stream_checker.h"

#include "engine/check/reader_checker.h"
#include "engine/readers/record_format.h"
#include "engine/streams/stage_detail.h"
#include "kernels/ops/shape_rules.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// Each open stream is planned on its own.
constexpr std::int64_t kLargestCycle = 4096;

const StreamPart kPathPart{{DType::Int32, {}}, true};

/// The type of `count` such parts, stacked.
TensorType stacked(const OpDef& op, const StreamPart& part, Dim count) {
    if (part.isPath) {
        throw OperandError(fmt::format("{} cannot stack paths; a path can only go into a reader", op.name));
    }
    const TensorType type{part.type.dtype, part.type.shape.withLeading(count)};
    checkRank(type);
    return type;
}

class StageChecker {
public:
    StageChecker(GraphChecker& checker, const ControlNode& source)
        : m_checker(checker), m_ops(checker.ops()), m_builder(m_ops.builder()), m_source(source),
          m_attributes(source.attributes),
          m_node{.op = source.op.code, .site = m_ops.addSite(source.op, source.origin)} {}

    StreamRef check() {
        if (!m_source.op.inputs.empty() && m_source.op.inputs[0].takes == Takes::Stream) {
            m_input = inputStream(m_ops, m_source);
            m_detail.inputParts = m_input->parts.size();
        }
        StreamParts parts = m_input ? stage() : source();
        m_detail.givesPaths = std::ranges::any_of(parts, &StreamPart::isPath);
        m_node.detail = std::make_shared<const StageDetail>(std::move(m_detail));
        return makeStream(std::move(m_node), std::move(parts), m_input);
    }

private:
    StreamParts source() {
        switch (m_node.op) {
        case OpCode::DataRange:
            return range();
        case OpCode::DataSlices:
            return slices();
        case OpCode::DataFiles:
            addFiles(matchFiles(m_ops.folder(), m_attributes.text("pattern")));
            return {kPathPart};
        default:
            return reader();
        }
    }

    StreamParts stage() {
        switch (m_node.op) {
        case OpCode::DataMap:
            readParallel();
            return map();
        case OpCode::DataFilter:
            filter();
            break;
        case OpCode::DataInterleave:
            readParallel();
            readCycle();
            return flatten();
        case OpCode::DataFlatMap:
            return flatten();
        case OpCode::DataBatch:
        case OpCode::DataWindow:
            return group();
        case OpCode::DataUnbatch:
            return sliced(m_input->parts, "part");
        case OpCode::DataShuffle:
            shuffle();
            break;
        case OpCode::DataCache:
            addState();
            break;
        case OpCode::DataPrefetch:
            m_detail.size = m_attributes.atLeast("buffer", 1, 1);
            break;
        default:
            m_detail.count = m_attributes.atLeast("count", kNoEnd, kNoEnd);
        }
        return m_input->parts;
    }

    StreamParts range() {
        for (const Operand& operand : m_source.operands) {
            const ValueId bound = m_node.inputs.emplace_back(m_ops.index(operand, m_node.site));
            const TensorType& type = m_builder.type(bound);
            if (!isInteger(type.dtype) || type.rank() != 0) {
                throw OperandError(fmt::format("data.range takes integer scalars, but input {} is {}; use // to "
                                               "divide, or cast",
                                               m_node.inputs.size(), m_ops.describeOperand(operand)));
            }
        }
        return {{{DType::Int64, {}}}};
    }

    StreamParts slices() {
        StreamParts wholes;
        for (const Operand& operand : m_source.operands) {
            wholes.push_back({m_builder.type(m_node.inputs.emplace_back(m_ops.denseTensor(operand, m_node.site)))});
        }
        return sliced(wholes, "input");
    }

    StreamParts sliced(StreamParts parts, std::string_view noun) const {
        Dim count = Dim::unknown();
        for (std::size_t index = 0; index < parts.size(); ++index) {
            Shape& shape = parts[index].type.shape;
            if (shape.rank() == 0) {
                throw OperandError(
                    fmt::format("{} slices along axis 0, but {} {} is {}", m_source.op.name, noun, index + 1,
                                parts[index].isPath ? "a path" : "the scalar " + describe(parts[index].type)));
            }
            if (count.isKnown() && shape[0].isKnown() && shape.size(0) != count.size) {
                throw ShapeError(fmt::format("the {}s of {} need one size on axis 0, but have {} and {} rows", noun,
                                             m_source.op.name, count.size, shape.size(0)));
            }
            count = count.isKnown() ? count : shape[0];
            shape = shape.from(1);
        }
        return parts;
    }

    void addFiles(const std::vector<std::string>& paths) {
        std::vector<std::string>& files = *m_checker.files();
        m_detail.files = m_checker.files();
        m_detail.firstFile = static_cast<std::int32_t>(files.size());
        m_detail.count = std::ssize(paths);
        files.insert(files.end(), paths.begin(), paths.end());
    }

    StreamParts reader() {
        if (m_attributes.has("path") == !m_source.operands.empty()) {
            throw OperandError(fmt::format("{} needs either the attribute 'path' or a path as its input{}",
                                           m_source.op.name, m_source.operands.empty() ? "" : ", not both"));
        }
        std::string path;
        if (m_source.operands.empty()) {
            path = resolveFile(m_ops.folder(), m_attributes.text("path"));
            addFiles({path});
        } else if (const auto* given = std::get_if<FilePath>(&m_source.operands.front())) {
            m_node.inputs.push_back(given->number);
            m_detail.files = m_checker.files();
        } else {
            throw OperandError(fmt::format("{} takes one path, but its input is {}; put it in the body of a "
                                           "data.flat_map or data.interleave over data.files, or give it 'path'",
                                           m_source.op.name, m_ops.describeOperand(m_source.operands.front())));
        }
        m_detail.format = recordFormatOf(m_source.op, m_attributes, m_source.scope, m_ops.params());
        StreamParts parts;
        for (const TensorType& type : m_detail.format->partTypes(path)) {
            parts.push_back({type});
        }
        return parts;
    }

    void readParallel() {
        m_detail.parallel = m_attributes.isWord("parallel") && m_attributes.text("parallel") == "auto"
                                ? kTunedParallel
                                : m_attributes.atLeast("parallel", 1, 1);
        m_detail.isOrdered = m_attributes.flag("ordered", true);
    }

    void readCycle() {
        m_detail.cycle = m_attributes.atLeast("cycle", 1, 1);
        m_detail.block = m_attributes.atLeast("block", 1, 1);
        if (m_detail.cycle > kLargestCycle) {
            throw OperandError(fmt::format("'cycle' can be at most {}, but is {}", kLargestCycle, m_detail.cycle));
        }
    }

    /// `finish` turns the body's outputs into those of its block.
    template <class Finish>
    void addBody(const Finish& finish) {
        ValueIds args;
        const Operands element = elementArgs(m_builder.values(), m_input->parts, args);
        m_node.bodies.push_back(m_builder.block(
            args, [&] { return finish(m_checker.bodyOn(m_source.body(), element, m_source.scope, m_source.origin)); }));
    }

    StreamParts map() {
        StreamParts parts;
        addBody([&](const Operands& results) {
            ValueIds outputs;
            for (const Operand& result : results) {
                if (std::holds_alternative<StreamRef>(result)) {
                    throw OperandError("the body of data.map gives a stream; use data.flat_map or data.interleave");
                }
                const auto* path = std::get_if<FilePath>(&result);
                outputs.push_back(path != nullptr ? path->number : m_ops.denseTensor(result, m_node.site));
                parts.push_back({m_builder.type(outputs.back()), path != nullptr});
            }
            return outputs;
        });
        return parts;
    }

    void filter() {
        addBody([&](const Operands& results) {
            if (results.size() != 1) {
                throw OperandError(
                    fmt::format("the body must give one scalar bool, but has {} outputs", results.size()));
            }
            return ValueIds{m_ops.test(results[0], m_node.site)};
        });
    }

    StreamParts flatten() {
        StreamParts parts;
        addBody([&](const Operands& results) {
            const auto* inner = results.size() == 1 ? std::get_if<StreamRef>(&results.front()) : nullptr;
            if (inner == nullptr) {
                throw OperandError(fmt::format("the body must give one stream, such as data.slices, but gives {}",
                                               results.size() == 1 ? m_ops.describeOperand(results[0])
                                                                   : fmt::format("{} outputs", results.size())));
            }
            parts = (*inner)->parts;
            return addStages(m_builder, **inner);
        });
        return parts;
    }

    StreamParts group() {
        m_detail.size = m_attributes.atLeast("size", 1, 1);
        m_detail.shift = m_attributes.atLeast("shift", 1, m_detail.size);
        m_detail.dropsRemainder = m_attributes.flag("drop_remainder");
        const bool isAlwaysFull = m_node.op == OpCode::DataWindow || m_detail.dropsRemainder;
        const Dim count = isAlwaysFull ? m_ops.dimOf(m_attributes.literal("size"), m_detail.size) : Dim::unknown();
        StreamParts parts;
        for (const StreamPart& part : m_input->parts) {
            parts.push_back({stacked(m_source.op, part, count)});
            checkElementCount(parts.back().type.shape);
        }
        return parts;
    }

    void shuffle() {
        m_detail.size = m_attributes.atLeast("buffer", 1, 1);
        m_detail.seed = resolveSeed(m_attributes);
        if (m_attributes.flag("reshuffle", true)) {
            addState();
        }
    }

    void addState() {
        m_detail.hasState = true;
        m_node.inputs = m_builder.node({OpCode::StreamState, m_node.site}, {{{DType::Int64, {0}}}});
    }

    GraphChecker& m_checker;
    OpChecker& m_ops;
    Builder& m_builder;
    const ControlNode& m_source;
    const Attributes& m_attributes;
    Node m_node;
    StageDetail m_detail;
    StreamRef m_input;
};

} // namespace

StreamRef checkStage(GraphChecker& checker, const ControlNode& node) {
    return StageChecker(checker, node).check();
}

ValueIds checkCollect(GraphChecker& checker, const ControlNode& node) {
    OpChecker& ops = checker.ops();
    const StreamRef stream = inputStream(ops, node);
    const Dim count{Dim::kUnknown, ops.builder().values().newSymbol()};
    std::vector<ValueInfo> outputs;
    for (const StreamPart& part : stream->parts) {
        outputs.push_back({stacked(node.op, part, count), part.type.rank() > 0 && !part.type.shape[0].isKnown()});
    }
    Node sink{.op = OpCode::DataCollect, .site = ops.addSite(node.op, node.origin)};
    sink.bodies.push_back(ops.builder().block({}, [&] { return addStages(ops.builder(), *stream); }));
    return ops.builder().node(std::move(sink), outputs);
}

StreamRef inputStream(const OpChecker& ops, const ControlNode& node) {
    if (const auto* stream = std::get_if<StreamRef>(&node.operands.front())) {
        return *stream;
    }
    throw OperandError(fmt::format("{} takes a stream as its first input, but is given {}; data.slices makes a stream "
                                   "of a tensor",
                                   node.op.name, ops.describeOperand(node.operands.front())));
}

} // namespace opscope

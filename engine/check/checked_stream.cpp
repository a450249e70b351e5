#include "engine/check/checked_stream.h"

#include "kernels/ops/op_table.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace opscope {
namespace {

constexpr std::size_t kMostStages = 500;
/// A stream that is read in its own consumer's body doubles, so a few nodes could ask for any number of copies.
constexpr std::size_t kMostNodesInStream = 100'000;

/// Gives the values that bodies define new numbers, as each value is assigned once.
class Renumberer {
public:
    explicit Renumberer(ValueTable& values) : m_values(values) {}

    void renumber(Block& block) {
        define(block.args);
        for (Node& node : block.nodes) {
            use(node.inputs);
            use(node.captures);
            for (Block& body : node.bodies) {
                renumber(body);
            }
            define(node.outputs);
        }
        use(block.outputs);
    }

private:
    /// The test and the body of a while loop share their args.
    void define(ValueIds& values) {
        for (ValueId& value : values) {
            const auto [entry, isNew] = m_numbers.try_emplace(value);
            if (isNew) {
                entry->second = m_values.add(m_values[value]);
            }
            value = entry->second;
        }
    }

    void use(ValueIds& values) const {
        for (ValueId& value : values) {
            const auto found = m_numbers.find(value);
            value = found != m_numbers.end() ? found->second : value;
        }
    }

    ValueTable& m_values;
    std::unordered_map<ValueId, ValueId> m_numbers;
};

} // namespace

StreamRef makeStream(Node stage, StreamParts parts, StreamRef input) {
    CheckedStream stream{std::move(stage), std::move(parts), std::move(input)};
    for (StreamPart& part : stream.parts) {
        part.type = withOwnUnknowns(part.type);
    }
    for (const Block& body : stream.stage.bodies) {
        forEachNode(body, [&](const Node& node) {
            ++stream.nodeCount;
            stream.stageCount += opDef(node.op).kind == OpKind::Stage ? 1 : 0;
        });
    }
    if (stream.input) {
        stream.stageCount += stream.input->stageCount;
        stream.nodeCount += stream.input->nodeCount;
    }
    if (stream.stageCount > kMostStages || stream.nodeCount > kMostNodesInStream) {
        throw OperandError(fmt::format("a stream has at most {} stages and {} ops, counting those in bodies; collect "
                                       "a part of it first",
                                       kMostStages, kMostNodesInStream));
    }
    return std::make_shared<const CheckedStream>(std::move(stream));
}

ValueIds addStages(Builder& builder, const CheckedStream& stream) {
    const ValueIds inputParts = stream.input ? addStages(builder, *stream.input) : ValueIds{};
    Node stage = stream.stage;
    stage.inputs.insert(stage.inputs.begin(), inputParts.begin(), inputParts.end());
    for (Block& body : stage.bodies) {
        Renumberer(builder.values()).renumber(body);
    }
    std::vector<ValueInfo> outputs;
    outputs.reserve(stream.parts.size());
    for (const StreamPart& part : stream.parts) {
        outputs.push_back({part.type});
    }
    return builder.node(std::move(stage), outputs);
}

Operands elementArgs(ValueTable& values, const StreamParts& parts, ValueIds& args) {
    Operands operands;
    for (const StreamPart& part : parts) {
        const ValueId arg = args.emplace_back(values.add({part.type}));
        operands.push_back(part.isPath ? Operand(FilePath{arg}) : Operand(arg));
    }
    return operands;
}

} // namespace opscope

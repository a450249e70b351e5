#include "engine/frameworks/emit/script_writer.h"

#include <fmt/core.h>

namespace opscope::emit {
namespace {

Expr insertAxes(ScriptWriter& writer, const Node& node) {
    Names index(static_cast<std::size_t>(node.attributes.axis), ":");
    index.insert(index.end(), static_cast<std::size_t>(node.attributes.axisCount), "None");
    return {fmt::format("{}[{}]", writer.tensor(node.inputs[0]).atom(), commas(index))};
}

Expr view(ScriptWriter& writer, const Node& node) {
    const Shape& result = writer.shape(node.outputs[0]);
    const OpAttributes& attributes = node.attributes;
    const bool readsTwice = !result.isKnown() && (node.op == OpCode::MergeBatch || node.op == OpCode::SplitBatch);
    const Words words{{"$0", readsTwice ? writer.named(node.inputs[0]) : writer.tensor(node.inputs[0])},
                      {"$1", result.isKnown() ? Expr() : writer.tensor(node.inputs.back())},
                      {"$shape", sizesOf(result)},
                      {"$rank", {std::to_string(attributes.batchRank)}},
                      {"$first", {std::to_string(attributes.axis)}},
                      {"$last", {std::to_string(attributes.axis + attributes.axisCount)}}};
    switch (node.op) {
    case OpCode::Expand:
        return fillIn(result.isKnown() ? "np.broadcast_to($0, $shape)" : "expand_like($0, $1, $rank)", words);
    case OpCode::BatchShape:
        return fillIn("np.empty([*$0.shape[:$rank], 0])", words);
    case OpCode::MergeBatch:
        return fillIn(result.isKnown() ? "$0.reshape($shape)"
                                       : "$0.reshape([*$0.shape[:$first], np.prod($0.shape[$first:$last]), "
                                         "*$0.shape[$last:]])",
                      words);
    default:
        return fillIn(result.isKnown() ? "$0.reshape($shape)" : "$0.reshape($1.shape[:$rank] + $0.shape[1:])", words);
    }
}

/// It gives a tuple even of one output.
Expr bodyGivingTuple(ScriptWriter& writer, const Node& node, const Block& body, std::string_view role) {
    Function function = writer.function(node, body, writer.context(), role);
    function.result = body.outputs.size() == 1 ? tupleOf({function.result}) : function.result;
    return writer.callable(function);
}

void defineFromList(ScriptWriter& writer, const Node& node, const Expr& list) {
    writer.define(node, {list.text + (node.outputs.size() == 1 ? "[0]" : fmt::format("[:{}]", node.outputs.size()))});
}

void writeChunks(ScriptWriter& writer, const Node& node) {
    const Shape& first = writer.shape(node.inputs[0]);
    if (first.size(0) == 0) {
        writeMap(writer, node);
        return;
    }
    const Expr body = writer.declare(writer.function(node, node.bodies[0], writer.context()));
    const Exprs wholes = writer.tensors(node.inputs);
    if (node.loop.chunk == 0) {
        writer.define(node, callOf(body, wholes));
        return;
    }
    const std::string start = writer.claim("start");
    Exprs pieces;
    for (const Expr& whole : wholes) {
        pieces.push_back({fmt::format("{0}[{1} : {1} + {2}]", whole.atom(), start, node.loop.chunk)});
    }
    const std::string rows = first[0].isKnown() ? "len(" + wholes[0].text + ")" : "max(len(" + wholes[0].text + "), 1)";
    const std::string chunks =
        fmt::format("[{} for {} in range(0, {}, {})]", callOf(body, pieces).text, start, rows, node.loop.chunk);
    writer.define(node, fillIn(node.outputs.size() == 1 ? "np.concatenate($0)" : "map(np.concatenate, zip(*$0))",
                               {{"$0", {chunks}}}));
}

} // namespace

void writeBatchOp(ScriptWriter& writer, const Node& node) {
    if (node.op == OpCode::BatchedMap) {
        writeChunks(writer, node);
    } else if (node.op == OpCode::BatchedWhile) {
        const Expr test = writer.callable(writer.function(node, node.bodies[0], writer.context(), "test"));
        const Expr step = bodyGivingTuple(writer, node, node.bodies[1], "step");
        defineFromList(writer, node, callOf({"while_each"}, {test, step, listOf(writer.tensors(node.inputs))}));
    } else if (node.op == OpCode::BatchedCond) {
        const Exprs branches{bodyGivingTuple(writer, node, node.bodies[0], "then"),
                             bodyGivingTuple(writer, node, node.bodies[1], "else")};
        const Exprs values = writer.tensors(std::span(node.inputs).subspan(1));
        defineFromList(writer, node,
                       callOf({"cond_each"}, {writer.tensor(node.inputs[0]), listOf(branches), listOf(values)}));
    } else {
        writer.define(node, node.op == OpCode::InsertAxes ? insertAxes(writer, node) : view(writer, node));
    }
}

} // namespace opscope::emit

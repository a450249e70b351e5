#pragma once

#include "kernels/ops/op_call.h"

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <vector>

namespace opscope {

/// Values are numbered across the whole graph and assigned once, so a body reads outer values directly.
enum class ValueId : std::int32_t {};
/// Says which drawn node an op came from. Passes keep it, so that every time maps back to the canvas.
enum class SiteId : std::int32_t {};

/// One of the devices that a graph is spread over. Accelerators count from 1.
enum class Place : std::uint8_t { Host };

using ValueIds = std::vector<ValueId>;

struct ValueInfo {
    TensorType type;
    /// The output of a map whose slices may differ in their first axis, which is axis 1 here.
    bool mayBeRagged = false;
    Place place = Place::Host;
};

struct Constant {
    std::vector<std::byte> bytes;
    /// It follows a swept parameter, so generated code has to take it as an argument.
    bool isSwept = false;
};

struct LoopAttributes {
    /// How many leading inputs, args and outputs are carried from step to step.
    std::size_t carried = 0;
    std::int64_t parallel = 1;
    /// 0 for no limit.
    std::int64_t chunk = 0;
    std::int64_t unroll = 1;
    std::int64_t maxSteps = 0;
    /// As the user gave it; `maxSteps` counts trips once a loop is unrolled.
    std::int64_t drawnMaxSteps = 0;
    bool lock = false;
    /// After `maxSteps` steps the loop ends instead of failing, as another one takes over.
    bool endsAtMaxSteps = false;
};

/// What every strategy says when a while loop passes its `maxSteps`.
std::string tooManyStepsMessage(const LoopAttributes& loop);

/// What only the engine knows about a node, such as a stage's file. Passes keep it.
struct NodeDetail {
    virtual ~NodeDetail() = default;

    /// If set, the node and everything in its bodies stay on the host, for this reason.
    std::string hostReason;
};

struct Node;

struct Block {
    ValueIds args;
    /// Each after those that it reads.
    std::vector<Node> nodes;
    ValueIds outputs;
};

/// The ops with bodies:
/// - Map, Scan, Call, HostCall: one body, whose args match the inputs.
/// - While: the test, then the body. The two have the same args.
/// - Cond: the two branches, without args.
/// - BatchedMap: as Map, but the body takes and gives whole chunks of slices.
/// - BatchedWhile, BatchedCond: each row of the inputs goes its own way, and the bodies see only the rows that are in
///   them. The args of BatchedWhile match its inputs; those of BatchedCond match the inputs after the test.
/// - Fused: one generated kernel, which runs the body on each row. The first `attributes.batchRank` axes of every
///   input and output number the rows; what all rows share is captured.
/// - MapSpec: one body, whose args are the slices of the inputs.
/// - DataCollect, DataReduce: the stream, then reduce's body. engine/streams/stage_detail.h describes streams.
struct Node {
    OpCode op{};
    SiteId site{};
    ValueIds inputs;
    ValueIds outputs;
    OpAttributes attributes;
    LoopAttributes loop;
    std::vector<Block> bodies;
    /// The outer values that the bodies read.
    ValueIds captures;
    std::shared_ptr<const Constant> constant;
    Place place = Place::Host;
    std::shared_ptr<const NodeDetail> detail;

    template <class Detail>
    const Detail& detailAs() const {
        return static_cast<const Detail&>(*detail);
    }
};

/// The types of all values of a graph.
class ValueTable {
public:
    /// Gives each anonymous unknown size a symbol of its own, by which later ops can tell that sizes are equal.
    ValueId add(ValueInfo info);

    const ValueInfo& operator[](ValueId value) const { return m_values[static_cast<std::size_t>(value)]; }
    const TensorType& type(ValueId value) const { return (*this)[value].type; }
    const Shape& shape(ValueId value) const { return type(value).shape; }
    std::size_t size() const { return m_values.size(); }
    void setPlace(ValueId value, Place place) { m_values[static_cast<std::size_t>(value)].place = place; }

    /// A table without values, whose new symbols differ from those of this one.
    ValueTable successor() const {
        ValueTable next;
        next.m_lastSymbol = m_lastSymbol;
        return next;
    }

    /// Symbols ascend, so one can tell which were made after a given one.
    Symbol newSymbol() { return Symbol{++m_lastSymbol}; }

private:
    std::deque<ValueInfo> m_values;
    std::int32_t m_lastSymbol = 0;
};

struct Graph {
    ValueTable values;
    Block root;
};

/// The type with its unknown sizes made anonymous, for a value that need not have the same sizes.
TensorType withOwnUnknowns(TensorType type);

/// The values that the bodies read but do not define, in the order of their first use.
ValueIds freeValues(const std::vector<Block>& bodies);

/// Calls `visit` with each input and each capture.
template <class Visitor>
void forEachOperand(const Node& node, const Visitor& visit) {
    for (const ValueId value : node.inputs) {
        visit(value);
    }
    for (const ValueId value : node.captures) {
        visit(value);
    }
}

/// Calls `visit` with each node of the block and of all bodies in it.
template <class Visitor>
void forEachNode(const Block& block, const Visitor& visit) {
    for (const Node& node : block.nodes) {
        visit(node);
        for (const Block& body : node.bodies) {
            forEachNode(body, visit);
        }
    }
}

/// Whether `test` holds for the node, or for any node in its bodies.
template <class Test>
bool containsNode(const Node& node, const Test& test) {
    bool found = test(node);
    for (const Block& body : node.bodies) {
        forEachNode(body, [&](const Node& inner) { found = found || test(inner); });
    }
    return found;
}

/// Whether the shapes of the node's operands and outputs are all known before it runs.
bool hasKnownShapes(const Node& node, const ValueTable& values);

/// Drops each node that is `removable` and that no output or kept node needs, in bodies too.
void removeUnusedNodes(Block& block, bool (*removable)(const Node&));

} // namespace opscope

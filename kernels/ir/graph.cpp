#include "kernels/ir/graph.h"

#include "kernels/ops/shape_rules.h"

#include <algorithm>
#include <unordered_set>

namespace opscope {

std::string tooManyStepsMessage(const LoopAttributes& loop) {
    return "the test still holds after " + std::to_string(loop.drawnMaxSteps) +
           " steps; mend the loop, or raise max_steps";
}

ValueId ValueTable::add(ValueInfo info) {
    Shape& shape = info.type.shape;
    checkElementCount(shape);
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (!shape[axis].isKnown() && shape[axis].symbol == Symbol::Anonymous) {
            shape[axis].symbol = newSymbol();
        }
    }
    m_values.push_back(info);
    return static_cast<ValueId>(m_values.size() - 1);
}

TensorType withOwnUnknowns(TensorType type) {
    for (int axis = 0; axis < type.rank(); ++axis) {
        if (!type.shape[axis].isKnown()) {
            type.shape[axis] = Dim::unknown();
        }
    }
    return type;
}

ValueIds freeValues(const std::vector<Block>& bodies) {
    ValueIds free;
    std::unordered_set<ValueId> seen;
    const auto read = [&](ValueId value) {
        if (seen.insert(value).second) {
            free.push_back(value);
        }
    };
    for (const Block& body : bodies) {
        seen.insert(body.args.begin(), body.args.end());
        for (const Node& node : body.nodes) {
            forEachOperand(node, read);
            seen.insert(node.outputs.begin(), node.outputs.end());
        }
        std::ranges::for_each(body.outputs, read);
    }
    return free;
}

bool hasKnownShapes(const Node& node, const ValueTable& values) {
    const auto isKnown = [&](ValueId value) { return values.shape(value).isKnown(); };
    return std::ranges::all_of(node.inputs, isKnown) && std::ranges::all_of(node.captures, isKnown) &&
           std::ranges::all_of(node.outputs, isKnown);
}

void removeUnusedNodes(Block& block, bool (*removable)(const Node&)) {
    std::unordered_set<ValueId> needed(block.outputs.begin(), block.outputs.end());
    std::vector<Node> kept;
    for (std::size_t index = block.nodes.size(); index-- > 0;) {
        Node& node = block.nodes[index];
        if (removable(node) && std::ranges::none_of(node.outputs, [&](ValueId v) { return needed.contains(v); })) {
            continue;
        }
        for (Block& body : node.bodies) {
            removeUnusedNodes(body, removable);
        }
        node.captures = freeValues(node.bodies);
        forEachOperand(node, [&](ValueId value) { needed.insert(value); });
        kept.push_back(std::move(node));
    }
    std::ranges::reverse(kept);
    block.nodes = std::move(kept);
}

} // namespace opscope

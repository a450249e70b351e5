#include "engine/passes/fuse/fused_site.h"
#include "engine/passes/passes.h"
#include "engine/passes/rewriter.h"
#include "kernels/ops/op_table.h"

#include <algorithm>
#include <list>
#include <map>
#include <ranges>
#include <unordered_map>

// A kernel runs one small program for each row, where the rows are the first few axes of every value in it. So the
// ops of a group have to agree on how many leading axes they all treat row by row: the group's row rank.
namespace opscope {
namespace {

constexpr std::size_t kMostNodesInGroup = 200;

enum class AxisUse : std::uint8_t { Follows, Repeats, Unsure };

/// How an operand of an elementwise op lies along one axis of the result.
AxisUse axisUse(const Shape& operand, const Shape& result, int axis) {
    const int own = axis - (result.rank() - operand.rank());
    if (own < 0) {
        return AxisUse::Repeats;
    }
    const bool isAlwaysOne = operand[own].isConstant() && operand.size(own) == 1;
    if (sameSize(operand[own], result[axis]) && (!isAlwaysOne || result[axis].isConstant())) {
        return AxisUse::Follows;
    }
    return operand.size(own) == 1 ? AxisUse::Repeats : AxisUse::Unsure;
}

struct Group {
    std::vector<const Node*> nodes;
    int rowRank = kMaxRank;
    bool isSmall = true;
};

/// Finds the groups of one block. Open groups never read one another, so they can be emitted in any order.
class BlockFuser {
public:
    BlockFuser(Rewriter& rewriter, const Block& block, const std::unordered_map<ValueId, const Node*>& constants)
        : m_rewriter(rewriter), m_values(rewriter.oldValues()), m_block(block), m_constants(constants) {
        for (const Node& node : block.nodes) {
            forEachOperand(node, [&](ValueId value) { ++m_reads[value]; });
        }
        for (const ValueId output : block.outputs) {
            ++m_reads[output];
        }
    }

    void run() {
        for (const Node& node : m_block.nodes) {
            place(node);
        }
        for (Group& group : m_groups) {
            close(group);
        }
    }

private:
    Group* groupOf(ValueId value) const {
        const auto found = m_groupOf.find(value);
        return found == m_groupOf.end() ? nullptr : found->second;
    }

    bool isFusible(const Node& node) const {
        const OpKind kind = opDef(node.op).kind;
        if (kind == OpKind::Pointwise) {
            const Shape& result = m_values.shape(node.outputs[0]);
            for (int axis = 0; axis < result.rank(); ++axis) {
                const auto uses = [&](AxisUse use) {
                    return std::ranges::any_of(node.inputs, [&](ValueId input) {
                        return axisUse(m_values.shape(input), result, axis) == use;
                    });
                };
                if (uses(AxisUse::Unsure) || !uses(AxisUse::Follows)) {
                    return false;
                }
            }
            return true;
        }
        const bool isRowView = node.op == OpCode::InsertAxes || node.op == OpCode::Reshape;
        if (kind != OpKind::Reduction && kind != OpKind::ArgReduction && !isRowView) {
            return false;
        }
        // A view of memory that exists anyway is free outside a kernel.
        if (isRowView && groupOf(node.inputs[0]) == nullptr) {
            return false;
        }
        const int rowRank = ownRowRank(node);
        const Shape& operand = m_values.shape(node.inputs[0]);
        const Shape& result = m_values.shape(node.outputs[0]);
        return operand.from(rowRank).isKnown() && sameShape(operand.axes(0, rowRank), result.axes(0, rowRank));
    }

    /// How many leading axes the node treats row by row.
    int ownRowRank(const Node& node) const {
        if (opDef(node.op).kind != OpKind::Pointwise) {
            return node.op == OpCode::Reshape ? node.attributes.batchRank : node.attributes.axis;
        }
        const Shape& result = m_values.shape(node.outputs[0]);
        int rowRank = result.rank();
        for (const ValueId input : node.inputs) {
            const Shape& operand = m_values.shape(input);
            int axis = 0;
            while (axis < rowRank && axisUse(operand, result, axis) == axisUse(operand, result, 0)) {
                ++axis;
            }
            rowRank = axis;
        }
        return rowRank;
    }

    bool isReadByRow(const Node& node, ValueId input) const {
        const Shape& result = m_values.shape(node.outputs[0]);
        return opDef(node.op).kind != OpKind::Pointwise ||
               (result.rank() > 0 && axisUse(m_values.shape(input), result, 0) == AxisUse::Follows);
    }

    bool isSmall(const Node& node) const {
        const auto fits = [&](ValueId value) { return isSmallTensor(m_values.shape(value)); };
        return hasKnownShapes(node, m_values) && std::ranges::all_of(node.inputs, fits) && fits(node.outputs[0]);
    }

    /// Moves `feeder` into `group` if one kernel can still hold both, with `reader` as their last node.
    bool tryAbsorb(Group& group, Group& feeder, const Node& reader) {
        int rowRank = std::min(group.rowRank, feeder.rowRank);
        for (const ValueId input : reader.inputs) {
            rowRank = groupOf(input) == &feeder && !isReadByRow(reader, input) ? 0 : rowRank;
        }
        const bool areSmall = group.isSmall && feeder.isSmall;
        if ((rowRank == 0 && !areSmall) || group.nodes.size() + feeder.nodes.size() >= kMostNodesInGroup) {
            return false;
        }
        for (const Node* node : std::exchange(feeder.nodes, {})) {
            add(group, *node);
        }
        group.rowRank = rowRank;
        group.isSmall = areSmall;
        return true;
    }

    void add(Group& group, const Node& node) {
        group.nodes.push_back(&node);
        m_groupOf[node.outputs[0]] = &group;
    }

    void place(const Node& node) {
        Group* group = isFusible(node) ? &m_groups.emplace_back(Group{{}, ownRowRank(node), isSmall(node)}) : nullptr;
        forEachOperand(node, [&](ValueId value) {
            Group* feeder = groupOf(value);
            if (feeder != nullptr && feeder != group && (group == nullptr || !tryAbsorb(*group, *feeder, node))) {
                close(*feeder);
            }
        });
        if (group != nullptr && (!group->nodes.empty() || opDef(node.op).kind != OpKind::View)) {
            add(*group, node);
        } else {
            m_rewriter.copy(node);
        }
    }

    void close(Group& group) {
        const auto isKernel = [](const Node* node) { return opDef(node->op).kind != OpKind::View; };
        // A lone op already is one kernel, and a tuned one.
        if (std::ranges::count_if(group.nodes, isKernel) > 1) {
            emitKernel(group, (*std::ranges::find_if(std::views::reverse(group.nodes), isKernel))->site);
        } else {
            std::ranges::for_each(group.nodes, [&](const Node* node) { m_rewriter.copy(*node); });
        }
        for (const Node* node : std::exchange(group.nodes, {})) {
            m_groupOf.erase(node->outputs[0]);
        }
    }

    /// The values that something outside the group reads, or that nothing reads and that must still be computed.
    ValueIds resultsOf(const Group& group) {
        std::unordered_map<ValueId, int> readsInside;
        for (const Node* node : group.nodes) {
            forEachOperand(*node, [&](ValueId value) { ++readsInside[value]; });
        }
        ValueIds results;
        for (const Node* node : group.nodes) {
            const ValueId value = node->outputs[0];
            if (m_reads[value] == 0 || m_reads[value] > readsInside[value]) {
                results.push_back(value);
            }
        }
        return results;
    }

    void emitKernel(const Group& group, SiteId owner) {
        Builder& builder = m_rewriter.builder();
        const int rowRank = group.rowRank;
        const auto rowOf = [&](ValueId old) {
            return ValueInfo{{m_values.type(old).dtype, m_values.shape(old).from(rowRank)}};
        };
        Node fused{.op = OpCode::Fused, .site = addFusedSite(m_rewriter.sites(), owner, group.nodes)};
        fused.attributes.batchRank = rowRank;
        ValueIds args;
        std::map<ValueId, ValueId> rows;
        const auto operandOf = [&](const Node& node, ValueId input) {
            const bool isByRow = groupOf(input) == &group || (rowRank > 0 && isReadByRow(node, input));
            if (isByRow && !rows.contains(input)) {
                fused.inputs.push_back(m_rewriter.mapped(input));
                rows[input] = args.emplace_back(builder.values().add(rowOf(input)));
            }
            return isByRow ? rows[input] : sharedOperand(input);
        };
        const ValueIds results = resultsOf(group);
        Block body = builder.block({}, [&] {
            for (const Node* node : group.nodes) {
                Node perRow = withInputs(*node, {});
                for (const ValueId input : node->inputs) {
                    perRow.inputs.push_back(operandOf(*node, input));
                }
                perRow.attributes.axis -= rowRank;
                rows[node->outputs[0]] = builder.node(std::move(perRow), {rowOf(node->outputs[0])})[0];
            }
            ValueIds outputs;
            std::ranges::transform(results, std::back_inserter(outputs), [&](ValueId old) { return rows[old]; });
            return outputs;
        });
        body.args = args;
        fused.bodies.push_back(std::move(body));
        m_rewriter.bind(results, builder.node(std::move(fused), m_rewriter.infosOf(results)));
    }

    ValueId sharedOperand(ValueId old) {
        const auto constant = m_constants.find(old);
        if (constant == m_constants.end()) {
            return m_rewriter.mapped(old);
        }
        return m_rewriter.builder().constant(m_values.type(old), constant->second->constant, constant->second->site);
    }

    Rewriter& m_rewriter;
    const ValueTable& m_values;
    const Block& m_block;
    const std::unordered_map<ValueId, const Node*>& m_constants;
    std::unordered_map<ValueId, int> m_reads;
    std::list<Group> m_groups;
    std::unordered_map<ValueId, Group*> m_groupOf;
};

class ChainFuser final : public Rewriter {
public:
    ChainFuser(const Graph& graph, SiteTable& sites) : Rewriter(graph, sites) {
        forEachNode(graph.root, [&](const Node& node) {
            if (node.op == OpCode::Const && isBakedIn(node, graph.values)) {
                m_bakedConstants[node.outputs[0]] = &node;
            }
        });
    }

private:
    void rewriteNodes(const Block& block) override { BlockFuser(*this, block, m_bakedConstants).run(); }

    std::unordered_map<ValueId, const Node*> m_bakedConstants;
};

} // namespace

Graph fuseChains(const Graph& graph, SiteTable& sites) {
    return withoutUnusedHelpers(ChainFuser(graph, sites).run());
}

} // namespace opscope

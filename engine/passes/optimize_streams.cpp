#include "engine/passes/passes.h"
#include "engine/streams/stream_traits.h"
#include "kernels/ir/builder.h"
#include "kernels/ops/op_table.h"

#include <algorithm>

namespace opscope {
namespace {

constexpr double kMostBatchedBytes = 1 << 30;

/// Changes each stream where it lies. A stage's input is the stage before it in the block, and no other node reads it.
class StreamOptimizer {
public:
    StreamOptimizer(ValueTable& values, SiteTable& sites) : m_values(values), m_builder(values), m_sites(sites) {}

    void optimize(Block& block) {
        for (Node& node : block.nodes) {
            if (node.op != OpCode::HostCall) {
                std::ranges::for_each(node.bodies, [this](Block& body) { optimize(body); });
            }
        }
        std::vector<Node>& nodes = block.nodes;
        const auto firstStage = static_cast<std::size_t>(std::ranges::find_if(nodes, isStage) - nodes.begin());
        const auto mergeMaps = [&] {
            for (std::size_t index = nodes.size(); index-- > firstStage + 1;) {
                if (canMerge(nodes[index - 1], nodes[index])) {
                    merge(nodes[index - 1], nodes[index]);
                    nodes.erase(nodes.begin() + static_cast<std::ptrdiff_t>(index));
                }
            }
        };
        mergeMaps();
        for (std::size_t index = nodes.size(); index-- > firstStage + 1;) {
            if (nodes[index - 1].op == OpCode::DataMap && nodes[index].op == OpCode::DataBatch) {
                batchFirst(nodes[index - 1], nodes[index]);
            }
        }
        mergeMaps();
    }

private:
    bool canMerge(const Node& first, const Node& second) const {
        if (first.op != OpCode::DataMap || second.op != OpCode::DataMap) {
            return false;
        }
        const auto& a = first.detailAs<StageDetail>();
        const auto& b = second.detailAs<StageDetail>();
        // Two parallel maps that wait have twice the threads that one would.
        const bool keepsThreads = a.parallel == 1 || (a.isOrdered == b.isOrdered && !waits(first) && !waits(second));
        return a.parallel == b.parallel && keepsThreads &&
               m_sites[first.site].placement.target == m_sites[second.site].placement.target;
    }

    /// The second body becomes a call, which the next pass inlines.
    void merge(Node& first, Node& second) {
        m_sites.explain(second.site, "merged into the stage before it");
        m_sites.explain(first.site, "merged with " + m_sites[second.site].node);
        Block& body = first.bodies[0];
        body = m_builder.block(body.args, [&] {
            m_builder.append(std::move(body.nodes));
            Node call{
                .op = OpCode::Call, .site = second.site, .inputs = body.outputs, .bodies = std::move(second.bodies)};
            for (std::size_t index = 0; index < call.inputs.size(); ++index) {
                // The second body knows a size that depends on data by its own symbol, so that has to be defined.
                const ValueInfo& arg = m_values[call.bodies[0].args[index]];
                if (!arg.type.shape.isKnown()) {
                    const SiteId site = m_sites.part(second.site, opDef(OpCode::Dense).name);
                    call.inputs[index] = m_builder.node({OpCode::Dense, site, {call.inputs[index]}}, {arg})[0];
                }
            }
            return m_builder.node(std::move(call), infosOf(second.outputs));
        });
        first.outputs = second.outputs;
        first.captures = freeValues(first.bodies);
    }

    std::string obstacleToBatching(const Node& map, const Node& batch) const {
        const auto isSmallRank = [&](ValueId value) { return m_values.type(value).rank() < kMaxUserRank; };
        const auto isKnown = [&](ValueId value) { return m_values.shape(value).isKnown(); };
        if (!std::ranges::all_of(map.inputs, isKnown) || !std::ranges::all_of(map.outputs, isKnown)) {
            return "the shape of an element depends on data";
        }
        if (!std::ranges::all_of(map.inputs, isSmallRank)) {
            return "its elements have too many axes";
        }
        if (containsNode(map, [&](const Node& node) { return &node != &map && runsForEachElement(node); })) {
            return "its body has work that runs for each element anyway";
        }
        if (batch.detailAs<StageDetail>().dropsRemainder &&
            containsNode(map, [this](const Node& node) { return canFail(node); })) {
            return "its body could fail on the remainder, which would no longer reach it";
        }
        const double elementBytes = std::max(largestBytes(map.inputs), largestBytesMadeIn(map));
        if (elementBytes > largestBytes(map.outputs) &&
            elementBytes * static_cast<double>(batch.detailAs<StageDetail>().size) > kMostBatchedBytes) {
            return "a batch of what it reads or makes would take over 1 GiB";
        }
        return {};
    }

    double largestBytes(const ValueIds& values) const {
        std::int64_t most = 0;
        for (const ValueId value : values) {
            most = std::max(most, m_values.shape(value).isKnown() ? m_values.type(value).bytes() : 0);
        }
        return static_cast<double>(most);
    }

    /// Once it is vectorized, a map makes each of its tensors for all slices at once.
    double largestBytesMadeIn(const Node& node) const {
        double most = 0;
        for (const Block& body : node.bodies) {
            for (const Node& inner : body.nodes) {
                most = std::max({most, largestBytes(inner.outputs), largestBytesMadeIn(inner)});
            }
        }
        const Dim slices = node.op == OpCode::Map ? m_values.shape(node.inputs[0])[0] : Dim{1};
        return slices.isKnown() ? most * static_cast<double>(slices.size) : most;
    }

    static bool runsForEachElement(const Node& node) {
        return opDef(node.op).kind == OpKind::Delay || node.op == OpCode::HostCall || node.op == OpCode::MapSpec ||
               isSink(node);
    }

    bool canFail(const Node& node) const {
        const OpDef& op = opDef(node.op);
        return op.kind == OpKind::Gather || op.kind == OpKind::Update || node.op == OpCode::While ||
               !hasKnownShapes(node, m_values) ||
               (op.kind == OpKind::Pointwise && op.canFault(m_values.type(node.outputs[0]).dtype));
    }

    /// Swaps the two, so that afterwards `map` is the batch.
    void batchFirst(Node& map, Node& batch) {
        if (const std::string obstacle = obstacleToBatching(map, batch); !obstacle.empty()) {
            m_sites.explain(map.site, "the batch stays behind it: " + obstacle);
            return;
        }
        m_sites.explain(batch.site, "moved ahead of " + m_sites[map.site].node);
        m_sites.explain(map.site, "runs on whole batches");
        const Dim declared = m_values.shape(batch.outputs[0])[0];
        const Dim rows = declared.isKnown() ? declared : Dim{Dim::kUnknown, m_values.newSymbol()};
        const auto batchesOf = [&](const ValueIds& elements) {
            std::vector<ValueInfo> batches = infosOf(elements);
            for (ValueInfo& each : batches) {
                each.type.shape = each.type.shape.withLeading(rows);
            }
            return batches;
        };
        const ValueIds args = newValues(batchesOf(map.inputs));
        Node overBatch{
            .op = OpCode::Map, .site = m_sites.part(map.site, "map"), .inputs = args, .bodies = std::move(map.bodies)};
        map.bodies = {
            m_builder.block(args, [&] { return m_builder.node(std::move(overBatch), batchesOf(map.outputs)); })};

        if (!batch.detailAs<StageDetail>().dropsRemainder) {
            // The short batch has to stay the last one.
            auto ordered = std::make_shared<StageDetail>(map.detailAs<StageDetail>());
            ordered->isOrdered = true;
            map.detail = std::move(ordered);
        }
        auto detail = std::make_shared<StageDetail>(batch.detailAs<StageDetail>());
        detail->inputParts = map.inputs.size();
        batch.detail = std::move(detail);
        batch.inputs = map.inputs;
        map.inputs = newValues(batchesOf(batch.inputs));
        map.outputs = std::exchange(batch.outputs, map.inputs);
        std::swap(map, batch);
    }

    std::vector<ValueInfo> infosOf(const ValueIds& values) const {
        std::vector<ValueInfo> infos;
        std::ranges::transform(values, std::back_inserter(infos), [&](ValueId value) { return m_values[value]; });
        return infos;
    }

    ValueIds newValues(const std::vector<ValueInfo>& infos) {
        ValueIds values;
        std::ranges::transform(infos, std::back_inserter(values),
                               [&](const ValueInfo& info) { return m_values.add(info); });
        return values;
    }

    ValueTable& m_values;
    Builder m_builder;
    SiteTable& m_sites;
};

} // namespace

Graph optimizeStreams(const Graph& graph, SiteTable& sites) {
    Graph optimized = graph;
    StreamOptimizer(optimized.values, sites).optimize(optimized.root);
    return optimized;
}

} // namespace opscope

#include "engine/passes/passes.h"
#include "engine/passes/rewriter.h"

#include <algorithm>

namespace opscope {
namespace {

Dim sliceCount(const Node& map, const ValueTable& values) {
    return map.outputs.empty() ? Dim::unknown() : values.shape(map.outputs[0])[0];
}

class MapUnroller final : public Rewriter {
public:
    using Rewriter::Rewriter;

private:
    void rewrite(const Node& node) override {
        if (node.op != OpCode::Map) {
            copy(node);
            return;
        }
        const Dim count = sliceCount(node, oldValues());
        if (!count.isKnown()) {
            sites().explain(node.site, "not unrolled: the number of slices depends on data");
        } else if (static_cast<double>(builder().values().size()) + unrolledNodeCount(node, oldValues()) >
                   kMostUnrolledNodes) {
            sites().explain(node.site, "not unrolled: the graph would pass two million nodes");
        } else if (count.size > 0) {
            unroll(node, static_cast<std::size_t>(count.size));
            return;
        }
        copy(node);
    }

    void unroll(const Node& map, std::size_t count) {
        if (map.loop.parallel > 1) {
            sites().explain(map.site, "unrolled, so its slices run one after another");
        }
        const Block& body = map.bodies[0];
        const ValueIds inputs = mapped(map.inputs);
        std::vector<ValueIds> slices;
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            // The others come along so that their sizes are compared.
            ValueIds operands = inputs;
            std::swap(operands[0], operands[index]);
            slices.push_back(builder().node({OpCode::Unstack, sites().part(map.site, "unstack"), operands},
                                            std::vector(count, oldValues()[body.args[index]])));
        }
        std::vector<ValueIds> results(map.outputs.size());
        ValueIds args(inputs.size());
        for (std::size_t row = 0; row < count; ++row) {
            std::ranges::transform(slices, args.begin(), [&](const ValueIds& ofInput) { return ofInput[row]; });
            const ValueIds outputs = inlineBody(body, args);
            for (std::size_t index = 0; index < outputs.size(); ++index) {
                results[index].push_back(outputs[index]);
            }
        }
        for (std::size_t index = 0; index < results.size(); ++index) {
            const ValueId output = map.outputs[index];
            bind(output,
                 builder().node({OpCode::Stack, map.site, std::move(results[index])}, {oldValues()[output]})[0]);
        }
    }
};

} // namespace

double unrolledNodeCount(const Node& node, const ValueTable& values) {
    auto nodes = static_cast<double>(node.op == OpCode::Map ? node.inputs.size() : 1);
    for (const Block& body : node.bodies) {
        for (const Node& inner : body.nodes) {
            nodes += unrolledNodeCount(inner, values);
        }
    }
    const std::int64_t copies = node.op == OpCode::Map ? sliceCount(node, values).size : 1;
    return nodes * static_cast<double>(std::max<std::int64_t>(copies, 1));
}

Graph unrollMaps(const Graph& graph, SiteTable& sites) {
    return MapUnroller(graph, sites).run();
}

} // namespace opscope

#include "engine/passes/passes.h"
#include "engine/passes/rewriter.h"
#include "engine/sweeps/sweep_detail.h"

#include <algorithm>
#include <cstring>

namespace opscope {
namespace {

class SweepLowering final : public Rewriter {
public:
    using Rewriter::Rewriter;

private:
    void rewrite(const Node& node) override {
        if (node.op != OpCode::MapSpec) {
            copy(node);
            return;
        }
        const auto& sweep = node.detailAs<SweepDetail>();
        if (sweep.executor != Executor::Serial || sweep.storage != Storage::Memory) {
            copy(node);
        } else if (!hasFixedInnerSizes(node)) {
            sites().explain(node.site, "not vectorized, so it stays a loop: the size of a repeated index, or of any "
                                       "but the first, depends on data");
            copy(node);
        } else {
            bind(node.outputs, nest(node, 0, mapped(node.inputs)));
        }
    }

    /// A map without slices never runs the maps inside it, which could then neither give nor compare their sizes.
    bool hasFixedInnerSizes(const Node& node) const {
        const auto& sweep = node.detailAs<SweepDetail>();
        for (std::size_t input = 0; input < node.inputs.size(); ++input) {
            const std::vector<int>& indices = sweep.inputs[input].indices;
            const bool leadsOnce = std::ranges::count(indices, 0) == 1;
            const Shape& shape = oldValues().shape(node.inputs[input]);
            if (!shape.axes(leadsOnce ? 1 : 0, static_cast<int>(indices.size())).isKnown()) {
                return false;
            }
        }
        return true;
    }

    /// The map for one index, over operands that the indices before it have sliced.
    ValueIds nest(const Node& node, int index, ValueIds operands) {
        const auto& sweep = node.detailAs<SweepDetail>();
        if (index == std::ssize(sweep.indices)) {
            return inlineBody(node.bodies[0], operands);
        }
        const auto timesIn = [&](std::size_t input) { return std::ranges::count(sweep.inputs[input].indices, index); };
        Node map{.op = OpCode::Map, .site = index == 0 ? node.site : sites().part(node.site, "map")};
        ValueIds args;
        const auto slice = [&](ValueId whole) {
            const TensorType& type = builder().type(map.inputs.emplace_back(whole));
            return args.emplace_back(builder().values().add({{type.dtype, type.shape.from(1)}}));
        };
        ValueIds positions(operands.size());
        for (std::size_t input = 0; input < operands.size(); ++input) {
            if (timesIn(input) > 1) {
                positions[input] = slice(countTo(builder().shape(operands[input])[0], node.site));
            }
            if (timesIn(input) > 0) {
                operands[input] = slice(operands[input]);
            }
        }
        map.bodies.push_back(builder().block(args, [&] {
            for (std::size_t input = 0; input < operands.size(); ++input) {
                for (auto left = timesIn(input); left > 1; --left) {
                    operands[input] = builder().op(OpCode::Gather, {operands[input], positions[input]}, {},
                                                   sites().part(node.site, "gather"));
                }
            }
            return nest(node, index + 1, operands);
        }));
        std::vector<ValueInfo> outputs = infosOf(node.outputs);
        for (ValueInfo& output : outputs) {
            output.type =
                index == 0 ? output.type : withOwnUnknowns({output.type.dtype, output.type.shape.from(index)});
        }
        return builder().node(std::move(map), outputs);
    }

    ValueId countTo(Dim size, SiteId owner) {
        auto data = std::make_shared<Constant>(Constant{std::vector<std::byte>(sizeof size.size), !size.isConstant()});
        std::memcpy(data->bytes.data(), &size.size, sizeof size.size);
        const SiteId site = sites().part(owner, "arange");
        const ValueId count = builder().constant({DType::Int64, {}}, std::move(data), site);
        return builder().op(OpCode::Arange, {count}, {.shape = Shape().append(size)}, site);
    }
};

} // namespace

Graph sweepsToMaps(const Graph& graph, SiteTable& sites) {
    return SweepLowering(graph, sites).run();
}

} // namespace opscope

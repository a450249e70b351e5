#include "engine/execute/strategy.h"

#include "engine/errors.h"
#include "engine/workload/suggest.h"

#include <fmt/format.h>

#include <array>

namespace opscope {
namespace {

constexpr std::array<StrategyInfo, 6> kStrategies{{
    {Strategy::Eager, "eager", "Looks up, checks, allocates and runs each op of each iteration on its own.", true},
    {Strategy::Retrace, "retrace", "Builds and plans the graph again on each call, with maps unrolled.", true},
    {Strategy::Graph, "graph", "Plans once, reuses buffers, and replays the body for each iteration.", true},
    {Strategy::Vectorized, "vectorized", "Turns maps into ops on whole tensors.", true},
    {Strategy::Fused, "fused", "Compiles chains, row reductions and whole loops into single kernels.", true},
    {Strategy::Replay, "replay", "Launches the graph plan as one CUDA graph.", false},
}};

} // namespace

std::span<const StrategyInfo> strategies() {
    return kStrategies;
}

std::string_view strategyName(Strategy strategy) {
    return kStrategies[static_cast<std::size_t>(strategy)].name;
}

Strategy parseStrategy(std::string_view name) {
    std::vector<std::string_view> names;
    for (const StrategyInfo& info : kStrategies) {
        if (info.name == name) {
            return info.strategy;
        }
        names.push_back(info.name);
    }
    throw InputError(fmt::format("there is no strategy '{}' (there are {}){}", name, fmt::join(names, ", "),
                                 didYouMean(name, names)));
}

} // namespace opscope

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace opscope {

/// From the simplest to the most transformed.
enum class Strategy : std::uint8_t { Eager, Retrace, Graph, Vectorized, Fused, Replay };

struct StrategyInfo {
    Strategy strategy;
    std::string_view name;
    std::string_view summary;
    /// False for replay, which needs an accelerator.
    bool appliesOnHost;
};

std::span<const StrategyInfo> strategies();
std::string_view strategyName(Strategy strategy);
/// Throws InputError, with a suggestion.
Strategy parseStrategy(std::string_view name);

} // namespace opscope

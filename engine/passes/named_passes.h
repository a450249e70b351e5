#pragma once

#include "engine/passes/passes.h"

namespace opscope {

/// A pass, with the words by which the Code view shows the plan after it.
struct GraphPass {
    Graph (*run)(const Graph&, SiteTable&);
    std::string_view name;
    std::string_view title;
    std::string_view summary;
};

inline constexpr GraphPass kOptimizeStreams{optimizeStreams, "optimize_streams", "Optimize streams",
                                            "Merges adjacent maps of a stream, and moves a batch ahead of a map."};
inline constexpr GraphPass kInlineCalls{inlineCalls, "inline_calls", "Inline calls", "Replaces each call by its body."};
inline constexpr GraphPass kSweepsToMaps{sweepsToMaps, "sweeps_to_maps", "Sweeps to maps",
                                         "Replaces each mapspec that is serial and in memory by nested maps."};
inline constexpr GraphPass kFuseOuterControlFlow{
    fuseOuterControlFlow, "fuse_loops", "Fuse loops",
    "Makes one kernel of each small loop, and of each map with loops in it."};
inline constexpr GraphPass kVectorizeMaps{vectorizeMaps, "vectorize_maps", "Vectorize maps",
                                          "Turns maps into ops on whole tensors."};
inline constexpr GraphPass kFuseRemainingControlFlow{fuseRemainingControlFlow, "fuse_remaining_loops",
                                                     "Fuse remaining loops",
                                                     "Fuses the loops in maps that could not be vectorized."};
inline constexpr GraphPass kUnrollLoops{unrollLoops, "unroll_loops", "Unroll loops",
                                        "Gives a loop that has `unroll` that many steps for each test."};
inline constexpr GraphPass kUnrollMaps{unrollMaps, "unroll_maps", "Unroll maps",
                                       "Replaces each map by one copy of its body for each slice."};
inline constexpr GraphPass kFuseChains{fuseChains, "fuse_chains", "Fuse chains",
                                       "Makes one kernel of connected elementwise ops and row reductions."};

} // namespace opscope

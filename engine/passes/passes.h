#pragma once

#include "engine/check/program.h"

/// Each pass gives a graph that computes the same results, keeps the sites of the ops that it moves, and records on a
/// site why it left that op as it was. None looks inside a host_call.
namespace opscope {

/// Replaces each call by its body.
Graph inlineCalls(const Graph& graph, SiteTable& sites);

/// Replaces each map by one copy of its body for each slice, as tracing a Python loop does.
Graph unrollMaps(const Graph& graph, SiteTable& sites);
/// A map that would take the graph past this stays a loop.
inline constexpr double kMostUnrolledNodes = 2e6;
double unrolledNodeCount(const Node& node, const ValueTable& values);

/// Gives a counted while loop that has `unroll` that many copies of its body for each test, and a second loop for
/// the steps left over. On an accelerator, where each test is a read-back, any other loop whose steps cannot fail
/// runs that many steps for each test, and keeps the results of those for which the test held.
Graph unrollLoops(const Graph& graph, SiteTable& sites);

/// Replaces each mapspec that is serial and in memory by nested maps, which can be vectorized.
Graph sweepsToMaps(const Graph& graph, SiteTable& sites);

/// Merges adjacent maps of a stream, and moves a batch ahead of a map, whose body then maps over the batch.
/// It leaves calls, so inlining has to follow.
Graph optimizeStreams(const Graph& graph, SiteTable& sites);

/// Turns maps into ops on whole tensors. Calls have to be inlined first.
Graph vectorizeMaps(const Graph& graph, SiteTable& sites);

/// Makes one kernel of each loop over small tensors, and of each map with loops or branches in it. It leaves the
/// bodies of other maps alone, as a Fused node cannot be vectorized.
Graph fuseOuterControlFlow(const Graph& graph, SiteTable& sites);
/// The same after vectorizing, so also in the maps that remain.
Graph fuseRemainingControlFlow(const Graph& graph, SiteTable& sites);

/// Makes one kernel of each connected group of elementwise ops and reductions that works row by row.
Graph fuseChains(const Graph& graph, SiteTable& sites);

} // namespace opscope

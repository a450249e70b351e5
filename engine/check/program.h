#pragma once

#include "engine/check/site_table.h"
#include "kernels/ir/graph.h"

namespace opscope {

struct Workload;

/// A checked workload at one set of parameter values.
struct Program {
    /// The args of its root are the outputs of `sources`.
    Graph graph;
    /// The top-level const, fill and uniform nodes, which run before any clock starts.
    Block sources;
    SiteTable sites;
    /// With these values as its parameters, so that another process can check it again.
    std::shared_ptr<const Workload> workload;
    /// False if a stage may give its elements in any order, so that two calls need not give the same outputs.
    bool isOrdered = true;
};

} // namespace opscope

#pragma once

#include "engine/compare/comparison.h"

namespace opscope {

/// Points into two sessions.
struct Pairing {
    std::vector<std::pair<const Point*, const Point*>> pairs;
    std::vector<const Point*> onlyBefore;
    std::vector<const Point*> onlyAfter;
};

/// Pairs the points that the options' filters pick, whether or not they have a time. Partners agree in strategy,
/// device, threads, data and parameters, except in what a filter names, in a parameter that only one workload has, and
/// in the threads if each side has one count. Series that are paired by hand may also differ in anything else of which
/// each side has one value. A point has several partners if the other side sweeps what is left open.
Pairing pairPoints(const Session& before, const Session& after, const CompareOptions& options);

} // namespace opscope

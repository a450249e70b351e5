#pragma once

#include "engine/execute/executable.h"
#include "tests/stream_properties/random_pipeline.h"
#include "tests/stream_properties/reference.h"

namespace opscope::test {

struct Setting {
    Strategy strategy = Strategy::Graph;
    int threads = 2;
    std::string device = "cpu";
};

/// Of one call, under eager on one thread, with no `parallel` and no prefetch.
reference::Outcome serialOutcome(Workload workload);

/// How a first, a second or a traced call departs from what it should give, or leaves a thread behind.
std::optional<std::string> findFault(const Workload& workload, Order order, const Setting& setting);

/// A failure shows the seed's pipeline, shrunk.
void expectNoFault(int seed, Order order, const std::vector<Setting>& settings);

} // namespace opscope::test

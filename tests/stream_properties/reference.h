#pragma once

#include "engine/workload/workload.h"
#include "tests/stream_properties/lazy_streams.h"

namespace opscope::test::reference {

/// The rows of each output, which may be ragged; a scalar is one row. Nothing if the run fails.
using Outcome = std::optional<std::vector<std::vector<Tensor>>>;

/// Interprets the ops that randomPipeline draws. A shuffle keeps its order here. Throws NoVerdict.
Outcome evaluate(const Workload& workload);

} // namespace opscope::test::reference

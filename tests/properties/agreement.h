#pragma once

#include "engine/execute/strategy.h"
#include "engine/workload/workload.h"

#include <functional>
#include <optional>
#include <string>

namespace opscope::test {

/// How `strategy` departs from one eager call, at the first or last point of the sweep: in a first call, a second,
/// a traced one, or one after a call with empty kernels. Where eager meets a division by zero or a bad index,
/// every call has to; any other failure of eager is thrown.
std::optional<std::string> findDisagreement(const Workload& workload, Strategy strategy);

/// Drops nodes, outputs and optional attributes for as long as `stillFails` holds.
Workload shrink(Workload workload, const std::function<bool(const Workload&)>& stillFails);

} // namespace opscope::test

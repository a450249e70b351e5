#pragma once

#include "engine/execute/strategy.h"
#include "engine/workload/workload.h"

#include <functional>
#include <optional>
#include <string>

namespace opscope::test {

/// Whether one eager call runs to its end, at the first point of the sweep.
bool succeeds(const Workload& workload);

/// How `strategy` on `device` departs from one eager call on the host, at the first or last point of the sweep: in a
/// first call, a second, a traced one, or one after a call with empty kernels. Where a node fails under eager, one has
/// to in every call.
/// Throws InputError for a workload that does not pass the checker.
std::optional<std::string> findDisagreement(const Workload& workload, Strategy strategy,
                                            const std::string& device = "cpu");

/// Drops nodes, outputs and optional attributes for as long as `stillFails` holds.
Workload shrink(Workload workload, const std::function<bool(const Workload&)>& stillFails);

} // namespace opscope::test

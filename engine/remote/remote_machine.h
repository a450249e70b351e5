#pragma once

#include "engine/measure/machine.h"
#include "engine/remote/connection.h"

namespace opscope {

/// One connection serves all its workers, so a launcher is run once and every round meets the same node. Throws an
/// Error, and each of its functions ConnectionLost.
std::unique_ptr<Machine> remoteMachine(const RemoteHost& host, const RemoteListener& listener);

} // namespace opscope

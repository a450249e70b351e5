#pragma once

#include "engine/compare/comparison.h"

namespace opscope {

/// The one point of a session that was measured before a remedy, against that of the session after it.
Comparison compareTrial(const SessionReader& reader, SessionId before, SessionId after);

/// "It helped: 1.2 ms before, 80 µs after, 15 times as fast.", and likewise if it did not.
std::string trialOutcome(const Comparison& trial);

} // namespace opscope

#pragma once

#include "engine/store/session.h"

namespace opscope {

/// The point of Opscope's own whose ops are best set beside those of a framework's: the first traced one with the same
/// parameters, device, threads and data mode. Null if there is none.
const Point* ownCounterpart(const Session& session, const Point& point);

} // namespace opscope

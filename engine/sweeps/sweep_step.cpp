#include "engine/execute/planner.h"

#include <stdexcept>

namespace opscope {

std::unique_ptr<Step> planMapSpec(Planner&, const NodeContext&) {
    throw std::logic_error("mapspec cannot run yet");
}

} // namespace opscope

#pragma once

#include "engine/store/session.h"

#include <string>
#include <vector>

namespace opscope {

/// One of the things that tell a session's points apart.
struct PointTrait {
    std::string name;
    bool isNumber = false;
    std::vector<std::string> valueOfPoint;

    bool varies() const;
};

/// The parameters, the strategy, the device, and unless it is a trace the threads and the data mode.
std::vector<PointTrait> traitsOf(const Session& session);

} // namespace opscope

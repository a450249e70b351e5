#pragma once

#include "engine/store/session.h"

#include <string>

namespace opscope {

inline std::string idText(SessionId id) {
    return std::to_string(static_cast<std::int64_t>(id));
}

inline std::string idText(PointId id) {
    return std::to_string(static_cast<std::int64_t>(id));
}

} // namespace opscope

#pragma once

#include "engine/store/session.h"

#include <algorithm>

namespace opscope {

/// Whether it can stand on a logarithmic plot.
inline bool hasTime(const Point& point) {
    return point.status == PointStatus::Ok && point.timeNs && point.timeNs->value > 0;
}

inline bool isFailure(PointStatus status) {
    return status == PointStatus::Failed || status == PointStatus::Mismatch;
}

/// Whether the session's points differ in it.
template <class Member>
bool varies(const Session& session, Member member) {
    return std::ranges::any_of(session.points,
                               [&](const Point& point) { return point.*member != session.points.front().*member; });
}

const Point* findPoint(const Session& session, PointId id);
/// The point to show before the user picks one: the simplest strategy, as near the workload's own parameters as may be,
/// and on an accelerator, where there is more to see.
const Point* defaultPoint(const Session& session);
/// Null if there is no such parameter.
JsonValue paramOf(const Params& params, std::string_view name);

} // namespace opscope

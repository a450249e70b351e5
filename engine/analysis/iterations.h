#pragma once

#include "engine/analysis/scaling.h"

namespace opscope {

struct Program;

/// How often the bodies of all maps and mapspecs run in one call, as drawn. It is 0 where there are none, and where
/// the number depends on data, or one of them lies in a loop, a branch or a stream.
std::int64_t iterationsOf(const Program& program);

/// The counts for the points of one session. They are not stored, so each takes a check of the workload, once.
class IterationCounts {
public:
    /// 0 also where the workload no longer gives the inputs that were measured.
    std::int64_t at(const Session& session, const Point& point);
    void addTo(Scaling& scaling, const Session& session);

private:
    /// By the text of the parameters.
    std::map<std::string, std::int64_t> m_known;
};

} // namespace opscope

#pragma once

#include "engine/store/session.h"

#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// Picks some points of a session. What is empty or 0 picks any.
struct SeriesFilter {
    std::string strategy;
    std::string device;
    int threads = 0;
    std::string data;
    Params params;

    bool picks(const Point& point) const;
    bool operator==(const SeriesFilter&) const = default;
};

/// From words such as "fused,opencl:0,threads=2,data=host,width=16". "@threads" and "@data" mean the point's own,
/// also where a parameter has that name. Throws InputError if it picks no point.
SeriesFilter parseSeriesFilter(std::string_view text, const Session& session);
/// What parseSeriesFilter reads back.
std::string formatSeriesFilter(const SeriesFilter& filter);

/// The point with that id, or the only one that those words pick. Throws InputError.
const Point& pointNamed(const Session& session, std::string_view text);

/// Each series of the session, named by no more than tells it from the others.
std::vector<SeriesFilter> seriesOf(const Session& session);

} // namespace opscope

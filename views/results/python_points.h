#pragma once

#include <QString>

namespace opscope {
struct Point;
}

namespace opscope::views {

/// What a view says of a point that ran in Python, in place of something that only a trace gives, such as "timeline".
/// Empty for a point of Opscope's own.
QString pythonLacks(const Point& point, const QString& what);

} // namespace opscope::views

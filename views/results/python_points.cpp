#include "views/results/python_points.h"

#include "engine/measure/point_names.h"
#include "views/theme/text.h"

#include <QObject>

namespace opscope::views {

QString pythonLacks(const Point& point, const QString& what) {
    return runsInPython(point)
               ? QObject::tr("%1 ran in Python, where Opscope times whole calls, so it has no %2.\n"
                             "Scaling has its times. Choose one of Opscope's own strategies to see inside a call.")
                     .arg(toQt(point.strategy), what)
               : QString();
}

} // namespace opscope::views

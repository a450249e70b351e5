#pragma once

#include "engine/analysis/scaling.h"

#include <QColor>
#include <QStringList>

namespace opscope::views {

/// Colour stands for the strategy and the line for the device. Word parameters take over whichever does not vary.
QColor seriesColour(const Scaling& scaling, const Series& series);
Qt::PenStyle lineStyle(const Scaling& scaling, const Series& series);

QString plotTitle(Measure measure);
/// What a point's tooltip says.
QString pointText(const Scaling& scaling, const Series& series, const SeriesPoint& point);
/// "retrace skipped at n = 1M: …".
QString omissionText(const Omission& omission);
/// The devices, the data mode, and what the marks on the plots mean.
QString legendText(const Scaling& scaling);

} // namespace opscope::views

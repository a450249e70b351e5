#pragma once

#include "engine/analysis/scaling.h"

#include <QColor>
#include <QStringList>

#include <span>

namespace opscope::views {

/// Colour stands for the strategy and the line for the device. Word parameters take over whichever does not vary, and
/// on one device the line tells the ways of a framework apart.
QColor seriesColour(const Scaling& scaling, const Series& series);
Qt::PenStyle lineStyle(const Scaling& scaling, const Series& series);

struct MeasureText {
    Measure measure;
    /// For `--choose`.
    const char* name;
    const char* title;
    const char* meaning;
    /// Why a plot of it can be empty.
    const char* lack;
};

std::span<const MeasureText> measureTexts();
const MeasureText& textOf(Measure measure);

QString plotTitle(const Scaling& scaling, Measure measure);
/// "4K elements", or "width = 16".
QString placeText(const Scaling& scaling, double x);
/// "1.2 µs (1.1 µs to 1.4 µs)".
QString withInterval(Measure measure, const Estimate& estimate);
/// What a point's tooltip says.
QString pointText(const Scaling& scaling, const Series& series, const SeriesPoint& point, Measure pointedAt);
/// "retrace (skipped): …".
QString missingText(const MissingPoint& point);
/// "width = 16", for each parameter that is held.
QStringList fixedTexts(const SweepSlice& slice);
/// "retrace skipped at n = 1M: …".
QString omissionText(const Omission& omission);
/// The devices, the data mode, and what the marks on the plots mean.
QString legendText(const Scaling& scaling);
/// The frameworks with their versions, and what they lack. Empty if there are none.
QString frameworksText(const Scaling& scaling);

} // namespace opscope::views

#pragma once

#include "engine/analysis/compared_pairs.h"
#include "engine/analysis/scaling.h"

namespace opscope {

struct PlottedPoint {
    double x = 0;
    /// A time in ns, or a ratio.
    Estimate figure;
    /// Nothing for a point without a partner.
    std::optional<PairPlace> pair;
    /// Only a ratio has one.
    std::optional<Verdict> verdict;
    /// What it is and what was measured, in a few lines.
    std::string text;
};

/// One series of one session.
struct PlottedCurve {
    /// 0 is the baseline.
    std::size_t session = 0;
    std::string strategy;
    /// The same in every session.
    std::string label;
    /// Counts the labels of one strategy.
    int variant = 0;
    /// By rising x.
    std::vector<PlottedPoint> points;
};

/// The values of the swept parameters that are not along x.
struct PlotSlice {
    /// "width=16".
    std::string label;
    /// Its pair that is most like the chosen one.
    PairPlace nearest;
};

struct ComparisonPlot {
    /// The parameter along x. Without one, each series has a place of its own there.
    std::string param;
    ScalingAxis axis;
    /// Those that could be along x.
    std::vector<std::string> params;
    std::vector<PlotSlice> slices;
    /// The label of the one that is plotted.
    std::string slice;

    std::vector<std::string> sessions;
    std::vector<PlottedCurve> times;
    std::vector<PlottedCurve> ratios;
    /// The ratios between these are no change.
    double sameLow = 1;
    double sameHigh = 1;
    bool isAdjusted = false;
};

/// The slice of the sweep that holds the chosen pair, along `wantedParam` or else the parameter with the most values.
/// There must be a comparison.
ComparisonPlot comparisonPlotOf(Comparisons comparisons, std::optional<PairPlace> chosen,
                                std::string_view wantedParam = {});

} // namespace opscope

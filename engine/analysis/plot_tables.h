#pragma once

#include "engine/analysis/breakdown.h"
#include "engine/analysis/cost_fit.h"
#include "engine/analysis/csv_table.h"
#include "engine/analysis/sample_spread.h"
#include "engine/analysis/winner_map.h"

// The data behind the plots, in plain units.

namespace opscope {

/// A row for each point of the slice, with or without a time, and columns for every measure.
CsvTable scalingTable(const Session& session, const Scaling& scaling);
/// A row for each series.
CsvTable costsTable(const Scaling& scaling, const std::vector<SeriesCosts>& costs);
/// A row for each series in each cell.
CsvTable winnerTable(const WinnerMap& map);
/// A row for each part of each stack, and then for each sample of `point`.
CsvTable breakdownTable(const Breakdown& breakdown, PointId point, const SampleSpread& samples);

} // namespace opscope

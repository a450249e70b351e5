#pragma once

#include "engine/analysis/compared_pairs.h"
#include "engine/analysis/csv_table.h"
#include "engine/compare/history.h"
#include "engine/compare/op_changes.h"

// The data of the Compare and History views, for their CSV exports.

namespace opscope {

/// A row for each pair, and one for each point without a partner.
CsvTable pairsTable(Comparisons comparisons);
CsvTable opChangesTable(std::span<const OpChange> changes);
CsvTable differencesTable(Comparisons comparisons);
CsvTable historyTable(std::span<const HistoryEntry> history);

} // namespace opscope

#pragma once

#include "engine/analysis/compared_pairs.h"
#include "engine/compare/op_changes.h"
#include "views/results/data_table.h"

namespace opscope::views {

/// A row for each of pairsOf(), and then one for each point without a partner.
class PairsTable : public DataTable {
public:
    PairsTable();
    void present(Comparisons comparisons);
};

/// A row for each change.
class OpChangesTable : public DataTable {
public:
    OpChangesTable();
    void present(std::span<const OpChange> changes, double callNs, bool isSame);
};

class DifferencesTable : public DataTable {
public:
    DifferencesTable();
    void present(Comparisons comparisons);
};

} // namespace opscope::views

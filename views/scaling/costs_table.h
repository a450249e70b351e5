#pragma once

#include "engine/analysis/cost_fit.h"
#include "views/results/data_table.h"

namespace opscope::views {

/// Each series' fixed cost, its cost per element, and the calls that repay its set-up.
class CostsTable : public DataTable {
public:
    CostsTable();

    void present(const Scaling& scaling, const std::vector<SeriesCosts>& costs, PointId marked);
};

/// Why figures are missing, or sizes were left out.
QString limitsText(const SeriesCosts& costs);
/// What the figures rest on. `at` is the point at whose size set-up is repaid.
QString costsNote(const Scaling& scaling, const Point& at);
/// The figures of one series, on one line.
QString costsRemark(const Scaling& scaling, const SeriesCosts& costs);

} // namespace opscope::views

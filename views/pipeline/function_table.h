#pragma once

#include "engine/analysis/pipeline.h"
#include "views/results/data_table.h"

#include <set>

namespace opscope::views {

/// One row for each mapspec and call node. It is as tall as its rows, for a page that scrolls as a whole.
class FunctionTable : public DataTable {
public:
    FunctionTable();

    void present(const std::vector<FunctionRow>& functions);
    void markNodes(const std::set<std::string>& nodes);
    QString nodeOf(std::size_t row) const { return rowAt(row).front().text; }
};

} // namespace opscope::views

#include "views/pipeline/function_table.h"

#include "views/results/table_cells.h"
#include "views/theme/text.h"

#include <QHeaderView>

#include <array>

namespace opscope::views {
namespace {

constexpr std::array<TableColumn, 9> kColumns{{
    {"Function", "The path of a mapspec or call node"},
    {"Executor", "What runs its iterations: serial, threads or processes"},
    {"Storage", "Where its results are kept: in memory, or each in a file"},
    {"Workers", "How many threads or processes ran it", true},
    {"Calls", "Runs of its body in one call of the workload", true},
    {"Time", "From its start to its end, in a traced call", true},
    {"CPU time", "Processor time, of its worker threads and processes too", true},
    {"Peak memory", "The most tensor memory that it added to what was live when it began", true},
    {"Overhead per iteration", "Its time in which none of its kernels was running, over its calls", true},
}};

TableCell wordCell(const std::string& word) {
    return {word.empty() ? "–" : toQt(word)};
}

} // namespace

FunctionTable::FunctionTable() : DataTable("functions", tr("Profile of each function"), kColumns, 0) {
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void FunctionTable::present(const std::vector<FunctionRow>& functions) {
    std::vector<TableRow> rows;
    rows.reserve(functions.size());
    for (const auto& [function, overheadNs] : functions) {
        rows.push_back({{toQt(function.node)},
                        wordCell(function.executor),
                        wordCell(function.storage),
                        countCell(function.workers),
                        countCell(function.calls),
                        durationCell(function.wallNs),
                        durationCell(function.cpuNs),
                        bytesCell(function.peakBytes),
                        durationCell(overheadNs)});
    }
    setRows(std::move(rows));
    constexpr int kScrollBarRoom = 9;
    ensurePolished();
    setFixedHeight(header()->sizeHint().height() + (topLevelItemCount() * sizeHintForRow(0)) + kScrollBarRoom);
}

void FunctionTable::markNodes(const std::set<std::string>& nodes) {
    markRows([&](std::size_t row) { return nodes.contains(nodeOf(row).toStdString()); });
}

} // namespace opscope::views

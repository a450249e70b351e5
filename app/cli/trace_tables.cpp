#include "app/cli/trace_tables.h"

#include "app/cli/output.h"
#include "app/cli/table.h"
#include "engine/analysis/node_costs.h"
#include "engine/analysis/trace_overview.h"
#include "engine/measure/units.h"
#include "engine/traces/traced_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace opscope::cli {
namespace {

constexpr std::size_t kMostRows = 10;
constexpr std::size_t kLongestNode = 36;

std::string shareText(double ns, double wholeNs) {
    return formatShare(wholeNs > 0 ? ns / wholeNs : 0);
}

std::string workTable(const std::vector<OpRecord>& ops) {
    const std::vector<OpRecord> work = workByName(ops);
    if (work.empty()) {
        return {};
    }
    const bool areKernels = work.front().kind == "kernel";
    const double wholeNs = tracedNs(work);
    Table table(
        {{areKernels ? "kernel" : "host op"}, {"mostly from"}, {"calls", kRight}, {"time", kRight}, {"share", kRight}});
    for (const OpRecord& op : std::span(work).first(std::min(work.size(), kMostRows))) {
        table.addRow({shortOpName(op.op), areKernels ? cutName(op.node, kLongestNode) : "", std::to_string(op.calls),
                      formatDuration(*op.totalNs), shareText(*op.totalNs, wholeNs)});
    }
    return "\n" + table.text() +
           (work.size() > kMostRows ? fmt::format("and {} more; --ops lists all\n", work.size() - kMostRows) : "");
}

std::string overheadTable(const Point& point, const std::vector<OpRecord>& ops) {
    if (!point.overheadNs || point.overheadNs->value <= 0) {
        return {};
    }
    std::vector<OpRecord> overhead;
    std::ranges::copy_if(ops, std::back_inserter(overhead), [](const OpRecord& op) { return op.exposedNs > 0; });
    Table table({{"overhead"}, {"time", kRight}, {"share", kRight}, {"largest part"}, {"in"}, {"adds", kRight}});
    for (const TimeStack& stack : traceBreakdown({}, overhead, 0).byKind) {
        const TimePart& largest = stack.parts.front();
        table.addRow({largest.kind, formatDuration(*stack.callNs), shareText(*stack.callNs, point.overheadNs->value),
                      largest.op == largest.kind ? "outside any op" : shortOpName(largest.op, kLongestNode),
                      largest.node == largest.op ? "" : cutName(largest.node, kLongestNode),
                      formatDuration(largest.ns)});
    }
    return "\n" + table.text();
}

std::string opsTable(const std::vector<OpRecord>& ops) {
    Table table({{"host op"},
                 {"op"},
                 {"kind"},
                 {"ran on"},
                 {"calls", kRight},
                 {"time", kRight},
                 {"adds", kRight},
                 {"moved", kRight}});
    for (const OpRecord& op : ops) {
        table.addRow({cutName(op.node, kLongestNode), shortOpName(op.op), op.kind, op.device, std::to_string(op.calls),
                      formatDuration(op.totalNs.value_or(0)), op.exposedNs ? formatDuration(*op.exposedNs) : "",
                      op.bytes > 0 ? formatBytes(op.bytes) : ""});
    }
    return "\n" + table.text();
}

} // namespace

std::string traceAsTables(const Session& trace, const std::vector<OpRecord>& ops, bool withAllOps) {
    std::string text;
    for (const auto& [heading, value] : traceFacts(trace)) {
        text += onOneLine(fmt::format("{}: {}", heading, value)) + "\n";
    }
    for (const Disturbance& flaw : trace.disturbances) {
        text += onOneLine(flaw.text) + "\n";
    }
    return text + workTable(ops) + overheadTable(trace.points.front(), ops) + (withAllOps ? opsTable(ops) : "");
}

} // namespace opscope::cli

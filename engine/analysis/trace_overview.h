#pragma once

#include "engine/analysis/breakdown.h"
#include "engine/analysis/csv_table.h"

namespace opscope {

inline bool isTrace(const Session& session) {
    return session.summary.origin == SessionOrigin::Trace;
}

/// "cuda:0 (NVIDIA A100)", or "the host alone".
std::string tracedDevices(const Session& trace);

/// Headings and values: the devices, the length, the overhead, the counts and the versions.
std::vector<std::pair<std::string, std::string>> traceFacts(const Session& trace);

/// The rows that are work and not overhead, which are the kernels or else the host ops, joined by their op. The longest
/// comes first. `node` is the host op that has most of its time.
std::vector<OpRecord> workByName(const std::vector<OpRecord>& ops);

/// The stacks of an imported trace. Each has its own length as its `callNs`.
struct TraceBreakdown {
    /// The whole trace, and then each kind of part by its ops, the longest first.
    std::vector<TimeStack> byKind;
    /// The work by its host op, the longest first. The last stack may hold all the others.
    std::vector<TimeStack> byHostOp;
};

TraceBreakdown traceBreakdown(const Point& point, const std::vector<OpRecord>& ops, std::size_t mostHostOps);
/// A row for each part of each stack.
CsvTable traceBreakdownTable(const std::vector<TimeStack>& byKind, const std::vector<TimeStack>& byHostOp);

} // namespace opscope

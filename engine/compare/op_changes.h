#pragma once

#include "engine/compare/comparison.h"

#include <map>
#include <string>
#include <vector>

namespace opscope {

/// The rows of two points that have one node, op and kind.
struct OpChange {
    std::string node;
    std::string op;
    std::string kind;
    /// 0 on the side that lacks it.
    std::int64_t callsBefore = 0;
    std::int64_t callsAfter = 0;
    /// The part of a call that it accounts for.
    double beforeNs = 0;
    double afterNs = 0;
    /// As that of driftOf().
    double drift = 1;

    /// Beyond what the machine's pace explains.
    double changeNs() const { return afterNs - (drift * beforeNs); }
};

/// The largest change first, whichever its sign. Rows that have no time and keep their count are left out.
std::vector<OpChange> opChanges(const std::vector<OpRecord>& before, const std::vector<OpRecord>& after,
                                double drift = 1);
std::vector<OpChange> opChanges(const SessionReader& reader, const ComparedPoint& point);

/// How many times as long the machine's pace alone made the point take. 1 unless that is worth telling.
double driftOf(const ComparedPoint& point);
/// A sentence that says what the changes leave out, or nothing.
std::string driftNote(const ComparedPoint& point);

/// By node path, with `op` and `kind` empty. A container includes the nodes inside it.
std::map<std::string, OpChange> changesByNode(const std::vector<OpChange>& changes);

} // namespace opscope

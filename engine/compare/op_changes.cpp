#include "engine/compare/op_changes.h"

#include "engine/analysis/node_costs.h"
#include "engine/edit/paths.h"
#include "engine/measure/point_names.h"
#include "engine/store/session_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace opscope {

std::vector<OpChange> opChanges(const std::vector<OpRecord>& before, const std::vector<OpRecord>& after, double drift) {
    std::map<std::tuple<std::string, std::string, std::string>, OpChange> rows;
    const auto add = [&](const std::vector<OpRecord>& ops, std::int64_t OpChange::* calls, double OpChange::* ns) {
        for (const OpRecord& op : ops) {
            OpChange& row =
                rows.try_emplace({op.node, op.op, op.kind}, OpChange{op.node, op.op, op.kind}).first->second;
            row.drift = drift;
            row.*calls += op.calls;
            row.*ns += chargedNs(op).value_or(0);
        }
    };
    add(before, &OpChange::callsBefore, &OpChange::beforeNs);
    add(after, &OpChange::callsAfter, &OpChange::afterNs);

    std::vector<OpChange> changes;
    for (auto& [key, row] : rows) {
        if (row.beforeNs > 0 || row.afterNs > 0 || row.callsBefore != row.callsAfter) {
            changes.push_back(std::move(row));
        }
    }
    std::ranges::stable_sort(changes, std::greater(), [](const OpChange& row) { return std::abs(row.changeNs()); });
    return changes;
}

std::vector<OpChange> opChanges(const SessionReader& reader, const ComparedPoint& point) {
    if (runsInPython(point.before) || runsInPython(point.after)) {
        return {};
    }
    return opChanges(reader.ops(point.before.id), reader.ops(point.after.id), driftOf(point));
}

double driftOf(const ComparedPoint& point) {
    constexpr double kNotable = 0.05;
    const double drift = point.measuredRatio / point.ratio.value;
    return point.paceRatio && std::abs(std::log(drift)) >= kNotable ? drift : 1;
}

std::string driftNote(const ComparedPoint& point) {
    const double drift = driftOf(point);
    return drift == 1 ? ""
                      : fmt::format("The machine's pace alone made this point take {:.2f} times as long; the changes "
                                    "leave that out.",
                                    drift);
}

std::map<std::string, OpChange> changesByNode(const std::vector<OpChange>& changes) {
    std::map<std::string, OpChange> nodes;
    for (const OpChange& change : changes) {
        for (std::string path = change.node; !path.empty(); path = graphPathOf(path)) {
            OpChange& node = nodes.try_emplace(path, OpChange{path}).first->second;
            node.drift = change.drift;
            node.callsBefore += change.callsBefore;
            node.callsAfter += change.callsAfter;
            node.beforeNs += change.beforeNs;
            node.afterNs += change.afterNs;
        }
    }
    return nodes;
}

} // namespace opscope

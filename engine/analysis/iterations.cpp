#include "engine/analysis/iterations.h"

#include "engine/analysis/session_points.h"
#include "engine/check/lower.h"
#include "engine/check/program.h"
#include "engine/errors.h"
#include "engine/execute/executable.h"
#include "engine/sweeps/sweep_detail.h"

namespace opscope {
namespace {

/// Beyond this a double does not count exactly, and no call would end.
constexpr double kMostIterations = 9e15;

bool isMap(const Node& node) {
    return node.op == OpCode::Map || node.op == OpCode::MapSpec;
}

std::optional<double> runsOfBody(const Node& node, const ValueTable& values) {
    if (!isMap(node)) {
        return node.op == OpCode::Call || node.op == OpCode::HostCall ? std::optional(1.0) : std::nullopt;
    }
    if (node.outputs.empty()) {
        return std::nullopt;
    }
    const int axes = node.op == OpCode::Map ? 1 : static_cast<int>(node.detailAs<SweepDetail>().indices.size());
    double runs = 1;
    for (const Dim& dim : values.shape(node.outputs.front()).axes(0, axes)) {
        if (!dim.isKnown()) {
            return std::nullopt;
        }
        runs *= static_cast<double>(dim.size);
    }
    return runs;
}

std::optional<double> iterationsIn(const Block& block, const ValueTable& values) {
    double total = 0;
    for (const Node& node : block.nodes) {
        if (!containsNode(node, isMap)) {
            continue;
        }
        const std::optional<double> runs = runsOfBody(node, values);
        const std::optional<double> inside = runs ? iterationsIn(node.bodies.front(), values) : std::nullopt;
        if (!runs || !inside) {
            return std::nullopt;
        }
        total += *runs * (*inside + (isMap(node) ? 1 : 0));
    }
    return total;
}

std::int64_t iterationsAt(const Workload& workload, const Point& point) {
    try {
        const auto program = lower(workload, point.params);
        return inputElements(*program) == point.inputElements ? iterationsOf(*program) : 0;
    } catch (const InputError&) {
        return 0;
    }
}

} // namespace

std::int64_t iterationsOf(const Program& program) {
    const double count = iterationsIn(program.graph.root, program.graph.values).value_or(0);
    return count <= kMostIterations ? static_cast<std::int64_t>(count) : 0;
}

std::int64_t IterationCounts::at(const Session& session, const Point& point) {
    const auto [known, isNew] = m_known.try_emplace(toJson(point.params));
    if (isNew) {
        known->second = iterationsAt(session.workload, point);
    }
    return known->second;
}

void IterationCounts::addTo(Scaling& scaling, const Session& session) {
    for (Series& series : scaling.series) {
        for (SeriesPoint& point : series.points) {
            point.iterations = at(session, *findPoint(session, point.id));
        }
    }
}

} // namespace opscope

#include "engine/execute/replay.h"

#include "kernels/ops/op_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// A graph's nodes take kilobytes each, on the host and on the device.
constexpr double kMostGraphNodes = 250'000;

/// A map or a scan is captured slice by slice.
double capturedNodes(const Block& block, const ValueTable& values) {
    double total = 0;
    for (const Node& node : block.nodes) {
        double nodes = node.op == OpCode::Const ? 0 : 1;
        for (const Block& body : node.bodies) {
            nodes += capturedNodes(body, values);
        }
        const bool isSliced = node.op == OpCode::Map || node.op == OpCode::Scan;
        total += isSliced ? nodes * static_cast<double>(values.shape(node.inputs.back()).size(0)) : nodes;
    }
    return total;
}

std::string obstacleIn(const Node& node, const ValueTable& values, const Runtime& runtime, Place place) {
    const Site& site = runtime.sites()[node.site];
    if (const OpKind kind = opDef(node.op).kind;
        kind == OpKind::Sink || kind == OpKind::MapSpec || node.op == OpCode::StreamState) {
        return fmt::format("the host drives {}", site.node);
    }
    const auto isKnown = [&](ValueId value) { return values.shape(value).isKnown(); };
    if (!hasKnownShapes(node, values) ||
        !std::ranges::all_of(node.bodies, [&](const Block& body) { return std::ranges::all_of(body.args, isKnown); })) {
        return fmt::format("a shape in {} depends on data", site.node);
    }
    if (node.op == OpCode::Copy) {
        return fmt::format("{} needs a value from another device", site.node);
    }
    if (node.op != OpCode::Const && opDef(node.op).kind != OpKind::View && node.place != place) {
        return fmt::format("{} in {} runs on another device", site.op, site.node);
    }
    if (node.op == OpCode::While || node.op == OpCode::Cond) {
        return runtime.queue(place).accelerator().graphCapture()->whyNoConditionalNodes();
    }
    return {};
}

} // namespace

std::optional<CaptureObstacle> findCaptureObstacle(const Graph& graph, const Runtime& runtime, Place place) {
    std::optional<CaptureObstacle> found;
    forEachNode(graph.root, [&](const Node& node) {
        if (std::string reason = found ? "" : obstacleIn(node, graph.values, runtime, place); !reason.empty()) {
            found = {node.site, std::move(reason)};
        }
    });
    if (!found && capturedNodes(graph.root, graph.values) > kMostGraphNodes) {
        found = {graph.root.nodes.back().site, fmt::format("the graph would have more than {} nodes", kMostGraphNodes)};
    }
    return found;
}

Replay::Replay(const Plan& plan, Runtime& runtime, const KernelSite& site)
    : m_plan(plan), m_lane(runtime.lane(0)), m_site(site) {
    capture();
}

void Replay::capture() {
    DeviceQueue& queue = *m_site.queue;
    queue.accelerator().synchronize();
    m_graph.reset();
    queue.expectFaults(false);
    m_graph = queue.accelerator().graphCapture()->capture([&] { m_plan.run(); });
    m_mayFault = queue.mayFault();
}

void Replay::launch() const {
    m_site.queue->expectFaults(m_mayFault);
    m_site.queue->launch(m_lane, m_site, [&](const WorkLabel& label) { m_graph->launch(label); });
}

} // namespace opscope

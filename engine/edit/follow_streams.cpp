#include "engine/edit/follow_streams.h"

#include "engine/edit/flows.h"
#include "engine/edit/names.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/starters.h"
#include "engine/edit/wires.h"

#include <map>
#include <utility>

namespace opscope {
namespace {

using PartsByNode = std::map<std::string, std::vector<Flow::Kind>>;

/// The parts of the elements that reach each body.
void collectParts(const Flows& flows, const DrawnGraph& graph, const std::string& graphPath, PartsByNode& parts) {
    for (const DrawnNode& node : graph.nodes) {
        const std::string path = nodePath(graphPath, node.id);
        if (takesElements(node)) {
            parts.try_emplace(path, flows.into(node, 0).parts);
        }
        for (const DrawnGraph& body : node.bodies) {
            collectParts(flows, body, bodyPath(path, body.role), parts);
        }
    }
}

PartsByNode partsByNode(const Workload& workload) {
    PartsByNode parts;
    collectParts(Flows(workload), workload.graph, "", parts);
    return parts;
}

void fitArgs(DrawnGraph& body, std::size_t count, NameSet& taken) {
    while (body.args.size() < count) {
        body.args.push_back(takeFreshName(taken, "v"));
    }
    DrawnGraph withoutArgs = body;
    withoutArgs.args.clear();
    const NameSet read = namesReadBy({.bodies = {std::move(withoutArgs)}});
    while (body.args.size() > count && !read.contains(body.args.back())) {
        body.args.pop_back();
    }
}

/// The `pattern` of the node that feeds a stage, if it has one.
std::string patternBefore(const Workload& workload, const std::string& path) {
    const std::optional<Reference> input = inputPorts(*findNode(workload, path)).front().reference();
    const std::optional<Outlet> outlet = input ? resolve(workload, graphPathOf(path), *input) : std::nullopt;
    const DrawnNode* source = outlet ? findNode(workload, nodePath(outlet->graph, outlet->name)) : nullptr;
    const JsonValue* pattern = source == nullptr ? nullptr : findKey(source->attributes, "pattern");
    return pattern == nullptr || pattern->as<std::string>() == nullptr ? "" : *pattern->as<std::string>();
}

} // namespace

void followStreams(const Workload& before, Workload& after) {
    PartsByNode seen = partsByNode(before);
    // A body that starts to read files gives other parts, which the next round passes on.
    for (PartsByNode now = partsByNode(after); now != seen; seen = std::exchange(now, partsByNode(after))) {
        NameSet taken = namesInUse(after);
        for (const auto& [path, parts] : now) {
            const DrawnNode* found = findNode(after, path);
            if (parts.empty() || parts == seen[path] || found == nullptr || !takesElements(*found)) {
                continue;
            }
            DrawnNode& node = nodeAt(after, path);
            fitArgs(node.bodies.front(), carriedCount(node) + parts.size(), taken);
            if (flattensStreams(node) && parts.front() == Flow::Kind::Path) {
                startReading(after, node, patternBefore(after, path), taken);
            }
        }
    }
}

} // namespace opscope

#include "engine/edit/paths.h"

#include "engine/errors.h"

#include <algorithm>

namespace opscope {
namespace {

std::string_view takeSegment(std::string_view& path) {
    const std::size_t slash = path.find('/');
    const std::string_view segment = path.substr(0, slash);
    path = slash == std::string_view::npos ? std::string_view() : path.substr(slash + 1);
    return segment;
}

/// The body that the rest of a path leads into. Only a branch has a segment of its own.
const DrawnGraph* takeBody(const DrawnNode& node, std::string_view& path) {
    auto body = std::ranges::find(node.bodies, "body", &DrawnGraph::role);
    if (body == node.bodies.end()) {
        body = std::ranges::find(node.bodies, takeSegment(path), &DrawnGraph::role);
    }
    return body == node.bodies.end() ? nullptr : &*body;
}

} // namespace

const DrawnNode* findChild(const DrawnGraph& graph, std::string_view id) {
    const auto node = std::ranges::find(graph.nodes, id, &DrawnNode::id);
    return node == graph.nodes.end() ? nullptr : &*node;
}

const DrawnGraph* findGraph(const Workload& workload, std::string_view path) {
    const DrawnGraph* graph = &workload.graph;
    while (graph != nullptr && !path.empty()) {
        const DrawnNode* owner = findChild(*graph, takeSegment(path));
        graph = owner == nullptr ? nullptr : takeBody(*owner, path);
    }
    return graph;
}

const DrawnNode* findNode(const Workload& workload, std::string_view path) {
    const DrawnGraph* graph = findGraph(workload, graphPathOf(path));
    return graph == nullptr ? nullptr : findChild(*graph, path.substr(path.rfind('/') + 1));
}

DrawnNode& nodeAt(Workload& workload, std::string_view path) {
    const DrawnNode* node = findNode(workload, path);
    if (node == nullptr) {
        throw InputError("there is no node '" + std::string(path) + "'");
    }
    return const_cast<DrawnNode&>(*node);
}

DrawnGraph& graphAt(Workload& workload, std::string_view path) {
    const DrawnGraph* graph = findGraph(workload, path);
    if (graph == nullptr) {
        throw InputError("there is no body '" + std::string(path) + "'");
    }
    return const_cast<DrawnGraph&>(*graph);
}

std::string graphPathOf(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return std::string(path.substr(0, slash == std::string_view::npos ? 0 : slash));
}

std::string ownerPathOf(const Workload& workload, std::string_view graphPath) {
    const DrawnGraph* graph = findGraph(workload, graphPath);
    return graph != nullptr && graph->role == "body" ? std::string(graphPath) : graphPathOf(graphPath);
}

bool isWithin(std::string_view path, std::string_view outer) {
    return outer.empty() || (path.starts_with(outer) && (path.size() == outer.size() || path[outer.size()] == '/'));
}

} // namespace opscope

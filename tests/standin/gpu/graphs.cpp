// The driver's entry points for graphs and their conditional nodes.

#include "tests/standin/gpu/gpu.h"
#include "tests/standin/gpu/tracer.h"

#include <algorithm>
#include <ranges>

using namespace opscope::standin;

namespace {

/// A node of an executable graph, which has a handle of its own.
struct Step {
    CUgraphNode handle = nullptr;
    Work work;
    std::shared_ptr<Condition> condition;
    std::vector<Step> body;
    bool isLoop = false;
};

/// Of the nodes that are ready, the latest runs first, so that a missing dependency shows.
std::vector<const Node*> runningOrder(const Graph& graph) {
    std::map<CUgraphNode, std::vector<const Node*>> followers;
    std::map<CUgraphNode, std::size_t> waitsFor;
    std::vector<const Node*> ready;
    for (const Node& node : graph.nodes) {
        waitsFor[node.handle] = node.dependencies.size();
        for (CUgraphNode dependency : node.dependencies) {
            followers[dependency].push_back(&node);
        }
        if (node.dependencies.empty()) {
            ready.push_back(&node);
        }
    }
    std::vector<const Node*> order;
    while (!ready.empty()) {
        order.push_back(ready.back());
        ready.pop_back();
        for (const Node* follower : followers[order.back()->handle]) {
            if (--waitsFor[follower->handle] == 0) {
                ready.push_back(follower);
            }
        }
    }
    return order;
}

void requireNotCapturing(CUgraph graph) {
    for (const auto& [handle, stream] : gpu().streams.all()) {
        require(!stream->capture || stream->capture->graph != graph, Rule::CaptureSequence, CUDA_ERROR_ILLEGAL_STATE,
                "the graph is still being captured");
    }
}

std::vector<Step> instantiate(CUgraph graph) {
    requireNotCapturing(graph);
    std::vector<Step> steps;
    for (const Node* node : runningOrder(*gpu().graphs.at(graph))) {
        steps.push_back({newHandle<CUgraphNode>(), node->work, node->condition, {}, node->isLoop});
        tracer::noteNodeCreated(steps.back().handle);
        tracer::noteNodeCloned(steps.back().handle, node->handle);
        if (node->condition) {
            steps.back().body = instantiate(node->body);
        }
    }
    return steps;
}

} // namespace

namespace opscope::standin {

struct Instance {
    std::vector<Step> steps;
    Conditions conditions;
    /// Otherwise CUPTI sees only the first pass of a loop.
    bool isTracedInFull = false;

    void launch(std::uint32_t correlation) const {
        for (const auto& [handle, condition] : conditions) {
            // Without a default, the value is undefined until a kernel sets it.
            condition->value = condition->atLaunch.value_or(kGarbage);
        }
        gpu().conditions = &conditions;
        run(steps, correlation, true);
        gpu().conditions = nullptr;
    }

    void run(const std::vector<Step>& sequence, std::uint32_t correlation, bool isRecorded) const {
        for (const Step& step : sequence) {
            if (step.condition) {
                for (bool isFirst = true; step.condition->value != 0 && (isFirst || step.isLoop); isFirst = false) {
                    run(step.body, correlation, isRecorded && (isFirst || isTracedInFull));
                }
            } else if (isRecorded) {
                tracer::run(step.work, correlation, step.handle);
            } else {
                step.work.run();
            }
        }
    }
};

Node& Graph::add(Work work, std::vector<CUgraphNode> dependencies) {
    if (parent != nullptr) {
        const bool isAllowed = work.type == CU_GRAPH_NODE_TYPE_KERNEL || work.type == CU_GRAPH_NODE_TYPE_MEMCPY ||
                               work.type == CU_GRAPH_NODE_TYPE_MEMSET || work.type == CU_GRAPH_NODE_TYPE_EMPTY ||
                               work.type == CU_GRAPH_NODE_TYPE_CONDITIONAL;
        require(isAllowed, Rule::IllegalInBody, CUDA_ERROR_NOT_SUPPORTED, "a body cannot hold this kind of node");
        require(!work.touchesPageableMemory, Rule::IllegalInBody, CUDA_ERROR_NOT_SUPPORTED,
                "a copy in a body cannot touch pageable memory");
    }
    for (CUgraphNode dependency : dependencies) {
        // Handles grow, so the nodes are sorted by them.
        requireArgument(std::ranges::binary_search(nodes, dependency, {}, &Node::handle),
                        "a dependency is no node of this graph");
    }
    nodes.push_back(
        {.handle = newHandle<CUgraphNode>(), .dependencies = std::move(dependencies), .work = std::move(work)});
    tracer::noteNodeCreated(nodes.back().handle);
    return nodes.back();
}

void destroyGraph(CUgraph handle) {
    for (const Node& node : gpu().graphs.at(handle)->nodes) {
        if (node.condition) {
            destroyGraph(node.body);
        }
    }
    gpu().graphs.remove(handle);
}

} // namespace opscope::standin

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* pHandle, CUgraph hGraph, CUcontext ctx,
                                        unsigned defaultLaunchValue, unsigned flags) {
    return serve(__func__, Needs::Context, [&] {
        requireArgument(ctx == gpu().context, "there is no such context");
        requireArgument(flags == 0 || flags == CU_GRAPH_COND_ASSIGN_DEFAULT, "there is no such flag");
        Conditions& conditions = gpu().graphs.at(hGraph)->root().conditions;
        *pHandle = nextHandleNumber();
        conditions[*pHandle] = std::make_shared<Condition>(
            Condition{.atLaunch = flags != 0 ? std::optional(defaultLaunchValue) : std::nullopt});
    });
}

CUresult cuGraphAddNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                        const CUgraphEdgeData* /*dependencyData*/, size_t numDependencies,
                        CUgraphNodeParams* nodeParams) {
    return serve(__func__, Needs::Context, [&] {
        requireArgument(nodeParams->type == CU_GRAPH_NODE_TYPE_CONDITIONAL, "the stand-in adds only conditional nodes");
        CUDA_CONDITIONAL_NODE_PARAMS& given = nodeParams->conditional;
        const auto isZero = [](auto word) { return word == 0; };
        requireArgument(std::ranges::all_of(nodeParams->reserved0, isZero) && nodeParams->reserved2 == 0 &&
                            std::ranges::all_of(nodeParams->reserved1 | std::views::drop(sizeof given / 8), isZero),
                        "the unused bytes of the parameters must be 0");
        requireArgument(given.size == 1 && given.type != CU_GRAPH_COND_TYPE_SWITCH,
                        "only IF and WHILE nodes with one body work on every driver from 12.4 on");
        requireArgument(given.ctx == gpu().context, "the context is not that of the handle");

        Graph& graph = *gpu().graphs.at(hGraph);
        const auto condition = graph.root().conditions.find(given.handle);
        require(condition != graph.root().conditions.end() && !condition->second->hasNode, Rule::ConditionalHandle,
                CUDA_ERROR_INVALID_VALUE, "the handle belongs to another graph or to another node");
        Node& node =
            graph.add({.type = CU_GRAPH_NODE_TYPE_CONDITIONAL}, {dependencies, dependencies + numDependencies});
        node.condition = condition->second;
        node.condition->hasNode = true;
        node.body = gpu().graphs.add(std::make_shared<Graph>(Graph{.parent = &graph}));
        node.isLoop = given.type == CU_GRAPH_COND_TYPE_WHILE;
        given.phGraph_out = &node.body;
        *phGraphNode = node.handle;
    });
}

CUresult cuGraphDestroy(CUgraph hGraph) {
    return serve(__func__, Needs::Context, [&] {
        requireArgument(gpu().graphs.at(hGraph)->parent == nullptr, "a body belongs to the driver");
        requireNotCapturing(hGraph);
        destroyGraph(hGraph);
    });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* phGraphExec, CUgraph hGraph, unsigned long long /*flags*/) {
    return serve(__func__, Needs::Context, [&] {
        Graph& graph = *gpu().graphs.at(hGraph);
        requireArgument(graph.parent == nullptr, "a body cannot be instantiated");
        for (const auto& [handle, condition] : graph.conditions) {
            require(condition->hasNode, Rule::ConditionalHandle, CUDA_ERROR_INVALID_VALUE, "a handle has no node");
            require(!gpu().instances.all().contains(graph.lastInstance), Rule::ConditionalHandle,
                    CUDA_ERROR_NOT_SUPPORTED, "a graph with conditional nodes can have only one instance at a time");
        }
        *phGraphExec = graph.lastInstance = gpu().instances.add(
            std::make_shared<Instance>(Instance{instantiate(hGraph), graph.conditions, tracer::isTimingKernels()}));
    });
}

CUresult cuGraphUpload(CUgraphExec hGraphExec, CUstream hStream) {
    return serve(__func__, Needs::Context, [&] {
        gpu().instances.at(hGraphExec);
        streamOf(hStream);
    });
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
    return serve(__func__, Needs::Context, [&] {
        const std::shared_ptr<Instance>& instance = gpu().instances.at(hGraphExec);
        if (Capture* capture = streamOf(hStream)->capture.get()) {
            capture->isSpoiled = true;
            throw Refusal(Rule::IllegalInCapture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a launch cannot be captured");
        }
        submit(hStream, {CU_GRAPH_NODE_TYPE_GRAPH,
                         [instance, correlation = gpu().correlation] { instance->launch(correlation); }});
        ++gpu().counts.graphLaunches;
    });
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
    return serve(__func__, Needs::Context, [&] { gpu().instances.remove(hGraphExec); });
}

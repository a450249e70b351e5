#include "engine/devices/cuda/stream_capture.h"

#include "engine/devices/cuda/condition_kernels.h"

#include <fmt/core.h>

#include <array>
#include <cstring>

namespace opscope::cuda {
namespace {

/// Other threads stay free to allocate and to wait.
constexpr auto kMode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;

/// The work can still run without a graph, unless the device is lost.
void checkGraphCall(const Driver& driver, CUresult result, const char* call) {
    try {
        driver.check(result, call);
    } catch (const DeviceLost&) {
        throw;
    } catch (const RunError& error) {
        throw Unavailable("the driver refuses the graph: " + error.problem());
    }
}

/// The graph that a stream is capturing, and the nodes that its next one will follow.
struct CapturePoint {
    explicit CapturePoint(const Queue& queue) {
        const Driver& driver = queue.enter();
        CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
        cuuint64_t id = 0;
        checkGraphCall(driver,
                       driver.cuStreamGetCaptureInfo(queue.stream(), &status, &id, &graph, &nodes, &edges, &count),
                       "cuStreamGetCaptureInfo");
        if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) {
            throw Unavailable("a conditional node needs a capture in progress");
        }
    }

    CUgraph graph = nullptr;
    const CUgraphNode* nodes = nullptr;
    const CUgraphEdgeData* edges = nullptr;
    std::size_t count = 0;
};

class Graph final : public CapturedGraph {
public:
    Graph(std::shared_ptr<Queue> queue, CUgraph graph)
        : m_queue(std::move(queue)), m_memory(m_queue->takeCapturedMemory()),
          m_graph(graph, m_queue->driver().cuGraphDestroy),
          m_executable(nullptr, m_queue->driver().cuGraphExecDestroy) {}
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;

    ~Graph() override {
        m_queue->tryEnter();
        m_executable.reset();
        m_graph.reset();
        for (void* memory : m_memory) {
            m_queue->release(memory);
        }
    }

    /// Uploading now keeps that cost out of the first launch.
    void instantiate() {
        const Driver& driver = m_queue->enter();
        CUgraphExec executable = nullptr;
        checkGraphCall(driver, driver.cuGraphInstantiateWithFlags(&executable, m_graph.get(), 0), "cuGraphInstantiate");
        m_executable.reset(executable);
        checkGraphCall(driver, driver.cuGraphUpload(executable, m_queue->stream()), "cuGraphUpload");
    }

    void launch(const WorkLabel& label) override {
        m_queue->requireNoCapture("launching a graph");
        const Driver& driver = m_queue->driver();
        m_queue->submit(
            label,
            [&](CUstream stream) { driver.check(driver.cuGraphLaunch(m_executable.get(), stream), "cuGraphLaunch"); },
            WorkKind::Graph);
    }

private:
    std::shared_ptr<Queue> m_queue;
    std::vector<void*> m_memory;
    Owned<CUgraph> m_graph;
    Owned<CUgraphExec> m_executable;
};

} // namespace

std::unique_ptr<CapturedGraph> StreamCapture::capture(const std::function<void()>& queueWork) {
    m_queue->requireNoCapture("another capture");
    conditionKernels();
    const Driver& driver = m_queue->enter();
    m_isBodySpoilt = false;
    checkGraphCall(driver, driver.cuStreamBeginCapture(m_queue->stream(), kMode), "cuStreamBeginCapture");
    m_queue->pushCapture();

    std::exception_ptr failure;
    try {
        queueWork();
    } catch (...) {
        failure = std::current_exception();
    }
    CUgraph captured = nullptr;
    const CUresult result = endCapture(captured);
    // Ending a spoilt capture may destroy its graph. If that was a body, its parent is leaked, not destroyed over it.
    auto graph = std::make_unique<Graph>(m_queue, m_isBodySpoilt ? nullptr : captured);
    if (failure) {
        std::rethrow_exception(failure);
    }
    checkGraphCall(driver, m_isBodySpoilt ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : result, "cuStreamEndCapture");
    graph->instantiate();
    return graph;
}

void StreamCapture::captureWhile(const WorkLabel& label, const CapturedLoop& loop,
                                 const std::function<void()>& queueBody) {
    const CUgraphConditionalHandle condition = makeCondition();
    const auto setCondition = [&](bool isFirst) {
        const std::array<const void*, 3> buffers{loop.flag, loop.steps, loop.faultWord};
        const std::array<std::int64_t, 4> numbers{loop.faultCode, static_cast<std::int64_t>(condition), loop.maxSteps,
                                                  isFirst ? 1 : 0};
        m_queue->launch(label, conditionKernels().loop, 1, 1, buffers, numbers);
    };
    // A default value would be set once for each launch of the graph, which is too seldom for an inner loop.
    setCondition(true);
    captureBody(addConditionalNode(condition, CU_GRAPH_COND_TYPE_WHILE), [&] {
        queueBody();
        setCondition(false);
    });
}

void StreamCapture::captureIf(const WorkLabel& label, const void* flag, bool wanted,
                              const std::function<void()>& queueBody) {
    const CUgraphConditionalHandle condition = makeCondition();
    const std::array<std::int64_t, 2> numbers{static_cast<std::int64_t>(condition), wanted ? 1 : 0};
    m_queue->launch(label, conditionKernels().branch, 1, 1, {&flag, 1}, numbers);
    captureBody(addConditionalNode(condition, CU_GRAPH_COND_TYPE_IF), queueBody);
}

const StreamCapture::ConditionKernels& StreamCapture::conditionKernels() const {
    if (m_conditionKernels) {
        return *m_conditionKernels;
    }
    if (const Version version = m_queue->driver().version; version < kFirstWithConditionals) {
        return m_conditionKernels.emplace(
            ConditionKernels{.problem = fmt::format("conditional graph nodes need a driver for CUDA {}, not {}",
                                                    kFirstWithConditionals.text(), version.text())});
    }
    try {
        m_conditionKernels = {m_modules.function(loopConditionKernel()), m_modules.function(branchConditionKernel())};
    } catch (const DeviceLost&) {
        throw;
    } catch (const RunError& error) {
        m_conditionKernels = ConditionKernels{.problem = "conditional graph nodes do not work: " + error.problem()};
    }
    return *m_conditionKernels;
}

CUgraphConditionalHandle StreamCapture::makeCondition() const {
    if (const std::string problem = whyNoConditionalNodes(); !problem.empty()) {
        throw Unavailable(problem);
    }
    const Driver& driver = m_queue->driver();
    const CapturePoint point(*m_queue);
    CUgraphConditionalHandle condition = 0;
    checkGraphCall(driver, driver.cuGraphConditionalHandleCreate(&condition, point.graph, m_queue->context(), 0, 0),
                   "cuGraphConditionalHandleCreate");
    return condition;
}

CUgraph StreamCapture::addConditionalNode(CUgraphConditionalHandle condition, CUgraphConditionalNodeType type) const {
    const Driver& driver = m_queue->driver();
    CUgraphNodeParams parameters;
    std::memset(&parameters, 0, sizeof parameters);
    parameters.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    parameters.conditional.handle = condition;
    parameters.conditional.type = type;
    parameters.conditional.size = 1;
    parameters.conditional.ctx = m_queue->context();

    const CapturePoint point(*m_queue);
    CUgraphNode node = nullptr;
    checkGraphCall(driver,
                   driver.cuGraphAddNode(&node, point.graph, point.nodes, point.edges, point.count, &parameters),
                   "cuGraphAddNode");
    checkGraphCall(driver,
                   driver.cuStreamUpdateCaptureDependencies(m_queue->stream(), &node, nullptr, 1,
                                                            CU_STREAM_SET_CAPTURE_DEPENDENCIES),
                   "cuStreamUpdateCaptureDependencies");
    return parameters.conditional.phGraph_out[0];
}

void StreamCapture::captureBody(CUgraph body, const std::function<void()>& queueBody) {
    const Driver& driver = m_queue->enter();
    m_queue->pushCapture();
    const CUresult begun = driver.cuStreamBeginCaptureToGraph(m_queue->stream(), body, nullptr, nullptr, 0, kMode);
    if (begun != CUDA_SUCCESS) {
        m_queue->popCapture();
        checkGraphCall(driver, begun, "cuStreamBeginCaptureToGraph");
    }
    const auto end = [&] {
        const CUresult result = endCapture(body);
        m_isBodySpoilt = m_isBodySpoilt || result != CUDA_SUCCESS;
        return result;
    };
    try {
        queueBody();
    } catch (...) {
        end();
        throw;
    }
    checkGraphCall(driver, end(), "cuStreamEndCapture");
}

CUresult StreamCapture::endCapture(CUgraph& graph) {
    m_queue->tryEnter();
    const CUresult result = m_queue->driver().cuStreamEndCapture(m_queue->stream(), &graph);
    m_queue->popCapture();
    return result;
}

} // namespace opscope::cuda

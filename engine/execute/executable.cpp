#include "engine/execute/executable.h"

#include "engine/errors.h"
#include "engine/execute/fused_kernels.h"
#include "engine/execute/inputs.h"
#include "engine/execute/retrace_budget.h"
#include "engine/passes/passes.h"
#include "engine/platform/cycle_clock.h"

#include <algorithm>
#include <optional>

namespace opscope {
namespace {

using Pass = Graph (*)(const Graph&, SiteTable&);

/// A strategy is a list of passes and a way to launch.
struct Recipe {
    std::vector<Pass> passes;
    Dispatch dispatch = Dispatch::Planned;
    bool compiles = false;
};

Recipe recipeOf(Strategy strategy) {
    switch (strategy) {
    case Strategy::Eager:
        return {{}, Dispatch::PerOp};
    case Strategy::Retrace:
        return {{unrollCountedLoops, unrollMaps}, Dispatch::PlannedForOneCall};
    case Strategy::Graph:
        return {{unrollCountedLoops}};
    case Strategy::Vectorized:
        return {{inlineCalls, vectorizeMaps, unrollCountedLoops}};
    case Strategy::Fused:
        return {{inlineCalls, fuseOuterControlFlow, vectorizeMaps, fuseRemainingControlFlow, unrollCountedLoops,
                 fuseChains},
                Dispatch::Planned,
                true};
    case Strategy::Replay:
        break;
    }
    throw Unavailable("replay launches a CUDA graph, so it needs a CUDA device");
}

OutputView viewOf(const Tensor& tensor) {
    OutputView view{tensor.type, tensor.data, {}};
    if (tensor.rowStarts) {
        const std::vector<std::int64_t>& starts = *tensor.rowStarts;
        std::transform(starts.begin() + 1, starts.end(), starts.begin(), std::back_inserter(view.rowLengths),
                       std::minus<>());
    }
    return view;
}

} // namespace

struct Executable::State {
    State(std::shared_ptr<const Program> source, std::shared_ptr<const Inputs> given, const ExecutionOptions& options)
        : program(std::move(source)), inputs(std::move(given)), recipe(recipeOf(options.strategy)),
          runtime(openDevice(options.device), program->sites,
                  {recipe.dispatch == Dispatch::PerOp ? Allocator::Reuse::Never : Allocator::Reuse::Pooled,
                   options.memoryCapBytes, inputBytes(*program), options.onDispatch}) {
        if (recipe.dispatch == Dispatch::PlannedForOneCall) {
            reserveUnrolledGraph(program->graph, runtime.budget(), options.isMeasured);
            buildSite = runtime.sites().add(
                {.op = "build_graph", .kind = SpanKind::GraphBuilding, .isReported = true, .isTimed = true});
        } else {
            build();
        }
    }

    void build() {
        plan.reset();
        const Graph* latest = &program->graph;
        for (const Pass pass : recipe.passes) {
            transformed = pass(*latest, runtime.sites());
            latest = &transformed;
        }
        if (recipe.compiles) {
            kernels = std::make_unique<FusedKernels>(*latest, runtime.device());
        }
        plan = std::make_unique<Plan>(PlanContext{latest->values, runtime, kernels.get()}, latest->root,
                                      recipe.dispatch, inputs->plan.outputs());
    }

    void call() {
        if (buildSite) {
            const Tracer::Span span(caller.tracer(), *buildSite);
            build();
        }
        plan->run();
    }

    /// Under retrace, the lanes and sites of a plan exist only once one has been built.
    void ensureBuilt() {
        if (!plan) {
            build();
        }
    }

    std::shared_ptr<const Program> program;
    std::shared_ptr<const Inputs> inputs;
    Recipe recipe;
    Runtime runtime;
    Lane& caller = runtime.lane(0);
    /// Set if every call builds its graph.
    std::optional<SiteId> buildSite;
    Graph transformed;
    std::unique_ptr<FusedKernels> kernels;
    std::unique_ptr<Plan> plan;
    BranchTape tape;
    std::optional<ProbeCost> probe;
};

Executable::Executable(std::shared_ptr<const Program> program, std::shared_ptr<const Inputs> inputs,
                       const ExecutionOptions& options)
    : m_state(std::make_unique<State>(std::move(program), std::move(inputs), options)) {}

Executable::~Executable() = default;

void Executable::call(std::int64_t times) {
    for (std::int64_t done = 0; done < times; ++done) {
        m_state->call();
    }
}

std::vector<OutputView> Executable::outputs() const {
    std::vector<OutputView> views;
    for (const Tensor* output : m_state->plan->outputs()) {
        views.push_back(viewOf(*output));
    }
    return views;
}

CallTrace Executable::traceCall(std::size_t eventCap) {
    State& state = *m_state;
    Runtime& runtime = state.runtime;
    state.ensureBuilt();
    if (!state.probe) {
        state.probe = measureProbeCost();
        explainPlacement(*state.program, runtime.sites(), runtime.device().name());
    }
    KernelActivity activity;
    std::vector<Tracer> tracers;
    tracers.reserve(runtime.laneCount());
    for (std::size_t lane = 0; lane < runtime.laneCount(); ++lane) {
        tracers.emplace_back(activity, lane > 0, runtime.sites().size(), eventCap / runtime.laneCount());
    }
    std::deque<Lane::InMode> modes;
    for (std::size_t lane = 0; lane < runtime.laneCount(); ++lane) {
        modes.emplace_back(runtime.lane(lane), CallMode{.tracer = &tracers[lane]});
    }
    runtime.startCall();
    runtime.resetPeak();
    const std::int64_t start = readTicks();
    state.call();
    const std::int64_t end = readTicks();

    CallTrace trace =
        summarize({tracers, activity, start, end, *state.probe}, runtime.sites(), runtime.device().name());
    trace.isConcurrent = runtime.ranConcurrently();
    trace.peakBytes = runtime.peakBytes();
    return trace;
}

bool Executable::recordBranches() {
    State& state = *m_state;
    state.tape.startRecording();
    state.runtime.startCall();
    const Lane::InMode mode(state.caller, {.tape = &state.tape});
    try {
        state.call();
    } catch (...) {
        state.tape.invalidate();
        throw;
    }
    if (state.runtime.ranConcurrently()) {
        state.tape.invalidate();
    }
    return state.tape.isComplete();
}

void Executable::callWithEmptyKernels(std::int64_t times) {
    State& state = *m_state;
    if (!state.tape.isComplete()) {
        throw std::logic_error("a call with empty kernels needs recorded branches");
    }
    const Lane::InMode mode(state.caller, {.tape = &state.tape, .skipsKernels = true});
    for (std::int64_t done = 0; done < times; ++done) {
        state.tape.rewind();
        state.call();
    }
}

int Executable::compiledKernels() const {
    return m_state->kernels && !m_state->kernels->cameFromCache() ? m_state->kernels->count() : 0;
}

int Executable::cachedKernels() const {
    return m_state->kernels && m_state->kernels->cameFromCache() ? m_state->kernels->count() : 0;
}

} // namespace opscope

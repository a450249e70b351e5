#include "engine/execute/executable.h"

#include "engine/execute/runner.h"
#include "engine/execute/trace_summary.h"
#include "engine/passes/code_listing.h"
#include "engine/streams/stage_summary.h"
#include "engine/sweeps/function_log.h"

namespace opscope {
namespace {

/// Has the accelerators time their work while it lives.
class DeviceTracing {
public:
    explicit DeviceTracing(const Runtime& runtime) {
        for (const std::unique_ptr<DeviceQueue>& queue : runtime.queues()) {
            queue->accelerator().startTrace();
            m_tracing.push_back(&queue->accelerator());
        }
    }
    ~DeviceTracing() {
        try {
            finish();
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): the error that cut the call short is on its way
        }
    }
    DeviceTracing(const DeviceTracing&) = delete;
    DeviceTracing& operator=(const DeviceTracing&) = delete;

    std::vector<DeviceTrace> finish() {
        std::vector<DeviceTrace> traces;
        for (Accelerator* accelerator : std::exchange(m_tracing, {})) {
            traces.push_back(accelerator->finishTrace());
        }
        return traces;
    }

private:
    std::vector<Accelerator*> m_tracing;
};

std::vector<StageTracer> stageTracersFor(const std::vector<Tracer>& lanes, const StageTable& stages,
                                         std::size_t eventCap) {
    std::vector<StageTracer> tracers;
    tracers.reserve(lanes.size());
    for (const Tracer& lane : lanes) {
        tracers.emplace_back(lane, stages.rows().size(), stages.rows().empty() ? 0 : eventCap / lanes.size());
    }
    return tracers;
}

} // namespace

struct Executable::State {
    State(std::shared_ptr<const Program> program, std::shared_ptr<const Inputs> inputs, const ExecutionOptions& options)
        : device(options.device), runner(std::move(program), std::move(inputs), options) {}

    std::string device;
    Runner runner;
    Runtime& runtime = runner.runtime();
    Lane& caller = runtime.lane(0);
    BranchTape tape;
    std::optional<ProbeCost> probe;
    ProbeCost stageProbe;
};

Executable::Executable(std::shared_ptr<const Program> program, std::shared_ptr<const Inputs> inputs,
                       const ExecutionOptions& options)
    : m_state(std::make_unique<State>(std::move(program), std::move(inputs), options)) {}

Executable::~Executable() = default;

void Executable::call(std::int64_t times) {
    for (std::int64_t done = 0; done < times; ++done) {
        m_state->runner.call();
    }
}

std::vector<OutputView> Executable::outputs() const {
    return m_state->runner.outputs();
}

std::vector<OpTotal> Executable::placement() {
    m_state->runner.ensureBuilt();
    return rowsOf(m_state->runtime.sites(), m_state->runtime.devices(), m_state->device);
}

std::vector<CodeListing> Executable::code() {
    return m_state->runner.code();
}

CallTrace Executable::traceCall(std::size_t eventCap) {
    State& state = *m_state;
    Runtime& runtime = state.runtime;
    Replay* replay = state.runner.replay();
    state.runner.ensureBuilt();
    if (!state.probe) {
        state.probe = measureProbeCost();
        state.stageProbe = measureStageProbeCost();
    }
    KernelActivity activity(runtime.sites());
    std::vector<Tracer> tracers;
    for (std::size_t lane = 0; lane < runtime.laneCount(); ++lane) {
        // The caller shares its time too, as a host_call of its own may be open while a map's workers run.
        tracers.emplace_back(activity, runtime.laneCount() > 1, runtime.sites().size(), eventCap / runtime.laneCount());
        if (runtime.usesAccelerators()) {
            tracers.back().keepAllEvents();
        }
    }
    std::vector<StageTracer> stageTracers = stageTracersFor(tracers, runtime.stages(), eventCap);
    TracedCall traced{.tracers = tracers, .activity = activity, .probe = *state.probe};
    runtime.startCall();
    runtime.resetPeak();
    runtime.functions().startTrace();
    {
        DeviceTracing devices(runtime);
        if (replay != nullptr) {
            // The kernels of a loop's body are only told apart in a graph that was made while tracing.
            Tracer ofCapture(activity, false, runtime.sites().size(), 0);
            const Lane::InMode notesPeak(state.caller, {.tracer = &ofCapture});
            replay->capture();
        }
        std::deque<Lane::InMode> modes;
        for (std::size_t lane = 0; lane < runtime.laneCount(); ++lane) {
            modes.emplace_back(runtime.lane(lane), CallMode{.tracer = &tracers[lane], .stages = &stageTracers[lane]});
        }
        traced.clocks = readBothClocks();
        traced.startTicks = readTicks();
        state.runner.call();
        traced.endTicks = readTicks();
        traced.deviceTraces = devices.finish();
    }
    CallTrace trace = summarize(traced, runtime.sites(), placement(), eventCap);
    runtime.functions().finishTrace(trace, tracers.front(), *state.probe);
    trace.isConcurrent = runtime.ranConcurrently();
    addStageProfiles(trace, {stageTracers, traced.startTicks, *state.probe, state.stageProbe}, runtime.stages(),
                     runtime.sites());
    trace.peakBytes = runtime.peakBytes() - state.runner.boundary().residentBytes();
    if (replay != nullptr) {
        replay->capture();
        state.runner.call();
    }
    return trace;
}

bool Executable::recordBranches() {
    State& state = *m_state;
    if (state.runtime.usesAccelerators()) {
        return false;
    }
    state.tape.startRecording();
    state.runtime.startCall();
    const Lane::InMode mode(state.caller, {.tape = &state.tape});
    try {
        state.runner.call();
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
        state.runner.call();
    }
}

int Executable::compiledKernels() const {
    return m_state->runner.compileCounts().compiled;
}

int Executable::cachedKernels() const {
    return m_state->runner.compileCounts().cached;
}

} // namespace opscope

#include "engine/execute/runner.h"

#include "engine/devices/host_device.h"
#include "engine/execute/code_listings.h"
#include "engine/execute/retrace_budget.h"
#include "engine/sweeps/sweep_resources.h"

#include <fmt/core.h>

namespace opscope {
namespace {

Allocator::Reuse reuseFor(Dispatch dispatch) {
    if (dispatch == Dispatch::Captured) {
        return Allocator::Reuse::Captured;
    }
    return dispatch == Dispatch::PerOp ? Allocator::Reuse::Never : Allocator::Reuse::Pooled;
}

} // namespace

bool strategyApplies(Strategy strategy, const std::string& device) {
    return strategy != Strategy::Replay ||
           (device != kHostDeviceName && openAccelerator(device).graphCapture() != nullptr);
}

Runner::Recipe Runner::recipeOf(Strategy strategy) {
    switch (strategy) {
    case Strategy::Eager:
        return {{kUnrollLoops}, Dispatch::PerOp};
    case Strategy::Retrace:
        return {{kUnrollLoops, kUnrollMaps}, Dispatch::PlannedForOneCall};
    case Strategy::Graph:
        return {{kUnrollLoops}};
    case Strategy::Vectorized:
        return {{kOptimizeStreams, kInlineCalls, kSweepsToMaps, kVectorizeMaps, kUnrollLoops}};
    case Strategy::Fused:
        return {{kOptimizeStreams, kInlineCalls, kSweepsToMaps, kFuseOuterControlFlow, kVectorizeMaps,
                 kFuseRemainingControlFlow, kUnrollLoops, kFuseChains},
                Dispatch::Planned,
                true};
    case Strategy::Replay:
        break;
    }
    // A captured loop reads nothing back, so unrolling has nothing to save.
    return {{}, Dispatch::Captured};
}

Runner::Runner(std::shared_ptr<const Program> program, std::shared_ptr<const Inputs> inputs,
               const ExecutionOptions& options)
    : m_program(std::move(program)), m_inputs(std::move(inputs)), m_recipe(recipeOf(options.strategy)),
      m_sites(m_program->sites), m_devices(assignTargets(*m_program, m_sites, options.device)),
      m_runPlace(m_devices.add(options.device)), m_compiledBefore(deviceCompileCounts()),
      m_runtime(m_devices, m_sites,
                {reuseFor(m_recipe.dispatch), options.memoryCapBytes, inputBytes(*m_program), options.onDispatch}),
      m_boundary(m_runtime, *m_inputs, options.startsOnHost) {
    m_runtime.sweeps().setProgram(*m_program);
    if (m_recipe.compiles && m_runPlace == Place::Host) {
        requireHostCompiler(); // Even with nothing to fuse, so that a series does not change its meaning halfway.
    }
    if (m_recipe.dispatch == Dispatch::PlannedForOneCall) {
        reserveUnrolledGraph(m_program->graph, m_runtime.budget(), options.isMeasured);
        m_buildSite =
            m_sites.add({.op = "build_graph", .kind = SpanKind::GraphBuilding, .isReported = true, .isTimed = true});
    } else if (m_recipe.dispatch != Dispatch::Captured) {
        build(m_recipe);
    } else if (const std::optional<CaptureObstacle> obstacle = tryCapture()) {
        m_sites.add({.node = m_sites[obstacle->site].node,
                     .op = "replay",
                     .kind = SpanKind::Dispatch,
                     .reason = "not captured, so it runs as under graph: " + obstacle->reason,
                     .isReported = true});
        m_recipe = recipeOf(Strategy::Graph);
        build(m_recipe);
    }
    // Inputs and constants are ready on their devices, and kernels compiled and workers started, before the first call.
    if (options.isPlacementStrict || m_runtime.usesAccelerators() || needsSweepResources(m_program->graph)) {
        ensureBuilt();
    }
    for (const std::unique_ptr<DeviceQueue>& queue : m_runtime.queues()) {
        queue->accelerator().synchronize();
    }
    if (options.isPlacementStrict) {
        refuseFallbacks();
    }
}

const Graph& Runner::transform(const Recipe& recipe, Steering steering) {
    m_plan.reset();
    m_runtime.startPlan();
    const Graph* latest = &m_program->graph;
    for (const GraphPass& pass : recipe.passes) {
        m_transformed = pass.run(*latest, m_sites);
        latest = &m_transformed;
    }
    if (m_runtime.usesAccelerators()) {
        m_transformed = placeOps(*latest, *m_program, m_sites, m_devices, steering);
        latest = &m_transformed;
    }
    return *latest;
}

void Runner::build(const Recipe& recipe) {
    const Graph& graph = transform(recipe, Steering::Host);
    if (recipe.compiles) {
        m_kernels = std::make_unique<FusedKernels>(graph);
    }
    m_plan = std::make_unique<Plan>(PlanContext{graph.values, m_runtime, m_kernels.get()}, graph.root, recipe.dispatch,
                                    m_boundary.connect(graph, *m_program));
}

void Runner::rebuild() {
    const Tracer::Span span(m_runtime.lane(0).tracer(), *m_buildSite);
    build(m_recipe);
}

void Runner::ensureBuilt() {
    if (!m_plan) {
        build(m_recipe);
    }
}

std::vector<CodeListing> Runner::code() {
    ensureBuilt();
    std::vector<CodeListing> listings = listPlans(*m_program, m_recipe.passes, m_transformed, m_runtime);
    std::ranges::move(listKernels(m_transformed, m_plan->context()), std::back_inserter(listings));
    return listings;
}

std::optional<CaptureObstacle> Runner::tryCapture() {
    const SiteId whole = m_sites.add({.op = "graph", .placement = {m_runPlace, m_runPlace}});
    const std::string& device = m_devices.device(m_runPlace).name();
    if (!strategyApplies(Strategy::Replay, device)) {
        return CaptureObstacle{whole, device + " has no graphs"};
    }
    const Graph& graph = transform(m_recipe, Steering::Device);
    if (std::optional<CaptureObstacle> obstacle = findCaptureObstacle(graph, m_runtime, m_runPlace)) {
        return obstacle;
    }
    m_plan = std::make_unique<Plan>(PlanContext{graph.values, m_runtime}, graph.root, Dispatch::Captured,
                                    m_boundary.connect(graph, *m_program));
    const SiteId launch = m_sites.part(whole, "graph", SpanKind::Launch);
    try {
        m_replay =
            std::make_unique<Replay>(*m_plan, m_runtime, KernelSite{whole, launch, &m_runtime.queue(m_runPlace)});
    } catch (const Unavailable& refusal) {
        return CaptureObstacle{whole, refusal.what()};
    }
    for (const SiteId site : {whole, launch}) {
        m_sites[site].isReported = m_sites[site].isTimed = true;
    }
    return std::nullopt;
}

void Runner::refuseFallbacks() const {
    for (std::size_t index = 0; index < m_sites.size(); ++index) {
        const Site& site = m_sites[static_cast<SiteId>(index)];
        if (site.isReported && site.placement.isFallback) {
            throw InputError(site.node,
                             fmt::format("{} would run on the host, as {}; give the node \"device\": \"cpu\", "
                                         "or leave out --strict-placement",
                                         site.op, site.placement.reason));
        }
    }
}

void Runner::callAcrossDevices() {
    m_boundary.enter();
    if (m_replay) {
        m_replay->launch();
    } else {
        m_plan->run();
    }
    m_boundary.leave(*m_plan);
}

CompileCounts Runner::deviceCompileCounts() const {
    CompileCounts total;
    for (const Place place : m_devices.places()) {
        const CompileCounts counts =
            place == Place::Host ? CompileCounts{} : m_devices.accelerator(place).compileCounts();
        total = {total.compiled + counts.compiled, total.cached + counts.cached};
    }
    return total;
}

CompileCounts Runner::compileCounts() const {
    const CompileCounts now = deviceCompileCounts();
    CompileCounts counts{now.compiled - m_compiledBefore.compiled, now.cached - m_compiledBefore.cached};
    if (m_kernels) {
        (m_kernels->cameFromCache() ? counts.cached : counts.compiled) += m_kernels->count();
    }
    return counts;
}

} // namespace opscope

#include "engine/sweeps/function_log.h"

#include "engine/platform/cycle_clock.h"
#include "engine/platform/processor_time.h"

#include <algorithm>

namespace opscope {
namespace {

/// Two system calls are a few percent of this. A shorter run has had no time to wait or to use other threads.
constexpr double kBriefNs = 20'000;

bool mayUseOtherLanes(const Node& node) {
    const bool isParallelMap = node.loop.parallel > 1;
    const bool hasWorkers = node.op == OpCode::MapSpec && !node.detail->hostReason.empty();
    return isParallelMap || hasWorkers || node.op == OpCode::DataCollect || node.op == OpCode::DataReduce;
}

} // namespace

void FunctionTotals::add(const FunctionTotals& other) {
    calls += other.calls;
    tasks += other.tasks;
    ticks += other.ticks;
    busyTicks += other.busyTicks;
    stretches += other.stretches;
    probes += other.probes;
    processorNs += other.processorNs;
    processorProbes += other.processorProbes;
    peakBytes = std::max(peakBytes, other.peakBytes);
}

FunctionRun::FunctionRun(Lane& lane, FunctionTally& tally)
    : m_tracer(*lane.tracer()), m_tally(tally), m_liveBytes(lane.liveBytes()), m_processorNs(readProcessorNs()),
      m_before(read()) {
    m_tracer.running().peakBytes = m_liveBytes;
    m_start = readTicks();
}

FunctionRun::~FunctionRun() {
    const std::int64_t end = readTicks();
    const Reading after = read();
    const std::int64_t ticks = end - m_start - (after.lane.recordingTicks - m_before.lane.recordingTicks);
    const std::int64_t stretches = after.stretches - m_before.stretches;
    const std::int64_t ownProbes = after.spans - m_before.spans;
    const std::int64_t ownKernels = after.lane.kernels - m_before.lane.kernels;
    const double ns = ticksToNs(ticks);
    const double processorNs = m_tally.isBrief ? ns : static_cast<double>(readProcessorNs() - m_processorNs);
    m_tally.totals.add({.ticks = ticks,
                        .busyTicks = after.busyTicks - m_before.busyTicks,
                        .stretches = stretches,
                        .probes = stretches + ownProbes - ownKernels,
                        .processorNs = processorNs + after.lane.foreignProcessorNs - m_before.lane.foreignProcessorNs,
                        .processorProbes = ownProbes + after.lane.workerSpans - m_before.lane.workerSpans,
                        .peakBytes = after.lane.peakBytes - m_liveBytes});
    m_tally.isBrief = ns < kBriefNs && !m_tally.spreads;
    Tracer::Running& running = m_tracer.running();
    running.peakBytes = std::max(running.peakBytes, m_before.lane.peakBytes);
    ++running.functionRuns;
}

void FunctionRun::count(std::int64_t calls, std::int64_t tasks) {
    // Small results keep their buffers from run to run, so no allocation tells of them.
    std::int64_t bytes = 0;
    for (const Tensor* output : m_tally.outputs) {
        bytes += output->type.bytes();
    }
    m_tally.totals.add({.calls = calls, .tasks = tasks, .peakBytes = bytes});
}

FunctionRun::Reading FunctionRun::read() const {
    const Tracer::Running& lane = m_tracer.running();
    const std::int64_t spans = m_tracer.spanCount() + lane.functionRuns;
    if (!m_tally.spreads) {
        return {lane, spans, lane.kernelTicks, lane.kernels};
    }
    const auto [busyTicks, stretches] = m_tracer.activity().busySoFar();
    return {lane, spans, busyTicks, stretches};
}

std::int64_t FunctionRun::readProcessorNs() const {
    if (m_tally.isBrief) {
        return 0;
    }
    const std::int64_t start = readTicks();
    const std::int64_t ns = m_tally.isInWorker ? threadProcessorNs() : processProcessorNs();
    m_tracer.running().recordingTicks += readTicks() - start;
    return ns;
}

void FunctionLog::startPlan() {
    m_tallies.clear();
}

FunctionTally* FunctionLog::add(Planner& planner, const Node& node, FunctionProfile row) {
    const auto usesAccelerator = [&](const Node& inner) {
        return inner.op == OpCode::Copy || std::ranges::any_of(inner.outputs, [&](ValueId output) {
                   return planner.values()[output].place != Place::Host;
               });
    };
    if (planner.runtime().usesAccelerators() && containsNode(node, usesAccelerator)) {
        return nullptr;
    }
    row.node = planner.sites()[node.site].node;
    declare(node.site, std::move(row));
    return &m_tallies.emplace_back(
        FunctionTally{.totals = {node.site},
                      .isInWorker = planner.isInWorker(),
                      .spreads = !planner.isInWorker() && containsNode(node, mayUseOtherLanes),
                      .isBrief = m_briefSites.contains(node.site),
                      .outputs = planner.tensors(node.outputs)});
}

void FunctionLog::startTrace() {
    m_absorbed.clear();
    for (FunctionTally& tally : m_tallies) {
        tally.totals = {tally.totals.site};
    }
}

std::vector<FunctionTotals> FunctionLog::totals() const {
    std::vector<FunctionTotals> all;
    all.reserve(m_tallies.size() + m_absorbed.size());
    for (const FunctionTally& tally : m_tallies) {
        all.push_back(tally.totals);
    }
    for (const auto& [site, totals] : m_absorbed) {
        all.push_back(totals);
    }
    return all;
}

void FunctionLog::absorb(const std::vector<FunctionTotals>& totals) {
    for (const FunctionTotals& each : totals) {
        m_absorbed.try_emplace(each.site, FunctionTotals{each.site}).first->second.add(each);
    }
}

void FunctionLog::finishTrace(CallTrace& trace, const Tracer& caller, const ProbeCost& probe) {
    std::map<SiteId, FunctionTotals> bySite;
    for (const FunctionTotals& each : totals()) {
        bySite[each.site].add(each);
    }
    for (const auto& [site, declared] : m_rows) {
        const FunctionTotals& totals = bySite[site];
        FunctionProfile& row = trace.pipeline.functions.emplace_back(declared);
        const double busyNs = ticksToNs(totals.busyTicks) - (static_cast<double>(totals.stretches) * probe.insideNs);
        row.calls = totals.calls;
        row.tasks = totals.tasks;
        row.wallNs = std::max(ticksToNs(totals.ticks) - (static_cast<double>(totals.probes) * probe.totalNs), 0.0);
        row.overheadNs = std::clamp(row.wallNs - busyNs, 0.0, row.wallNs);
        row.cpuNs = std::max(totals.processorNs - (static_cast<double>(totals.processorProbes) * probe.totalNs), 0.0);
        row.peakBytes = totals.peakBytes;
    }
    m_briefSites.clear();
    for (const FunctionTally& tally : m_tallies) {
        if (tally.isBrief) {
            m_briefSites.insert(tally.totals.site);
        }
    }
    const Tracer::Running& running = caller.running();
    const double recordingNs =
        ticksToNs(running.recordingTicks) + (static_cast<double>(running.functionRuns) * probe.totalNs);
    trace.probeNs += recordingNs;
    trace.gapNs -= recordingNs;
}

} // namespace opscope

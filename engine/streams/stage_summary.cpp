#include "engine/streams/stage_summary.h"

#include "engine/platform/cycle_clock.h"

#include <algorithm>

namespace opscope {
namespace {

using Activity = StageTracer::Activity;

double withoutProbesNs(const StageTracer::Time& time, const TracedStages& traced) {
    return ticksToNs(time.ticks) - static_cast<double>(time.ownSpans) * traced.stageProbe.insideNs -
           static_cast<double>(time.innerStageSpans) * traced.stageProbe.totalNs -
           static_cast<double>(time.opSpans) * traced.opProbe.totalNs;
}

StageProfile profileOf(std::size_t index, const StageEntry& row, const Site& site, const TracedStages& traced) {
    StageProfile profile{.node = site.node,
                         .op = site.op,
                         .consumer = static_cast<std::int32_t>(row.consumer),
                         .isInBody = row.isInBody,
                         .queueCapacity = row.queueCapacity};
    std::int64_t fillSum = 0;
    std::int64_t fillSamples = 0;
    for (std::size_t lane = 0; lane < traced.tracers.size(); ++lane) {
        const StageTracer::Total& total = traced.tracers[lane].totals()[index];
        const double ownNs = withoutProbesNs(total.own, traced);
        profile.elements += total.given;
        profile.ownNs += ownNs;
        profile.starvedNs += withoutProbesNs(total.starved, traced);
        profile.blockedNs += withoutProbesNs(total.blocked, traced);
        fillSum += total.fillSum;
        fillSamples += total.fillSamples;
        if (total.made > 0) {
            profile.shares.push_back({static_cast<std::int32_t>(lane), total.made, ownNs});
        }
    }
    profile.workers = std::clamp(static_cast<int>(profile.shares.size()), 1, row.mostThreads);
    profile.queueFill = fillSamples > 0 ? static_cast<double>(fillSum) / static_cast<double>(fillSamples) : 0;
    return profile;
}

StageState stateOf(Activity activity) {
    if (activity == Activity::Stage || activity == Activity::Sink) {
        return StageState::Working;
    }
    return activity == Activity::Blocked ? StageState::Blocked : StageState::Starved;
}

} // namespace

void addStageProfiles(CallTrace& trace, const TracedStages& traced, const StageTable& stages, const SiteTable& sites) {
    PipelineProfile& pipeline = trace.pipeline;
    for (const StageEntry& row : stages.rows()) {
        pipeline.stages.push_back(profileOf(pipeline.stages.size(), row, sites[row.site], traced));
    }
    for (std::size_t lane = 0; lane < traced.tracers.size(); ++lane) {
        const StageTracer& tracer = traced.tracers[lane];
        for (const StageTracer::Event& event : tracer.events()) {
            const StageId stage = event.activity == Activity::AwaitsQueue
                                      ? stages.rows()[static_cast<std::size_t>(event.stage)].consumer
                                      : event.stage;
            pipeline.events.push_back({static_cast<std::int32_t>(stage), static_cast<std::int32_t>(lane),
                                       stateOf(event.activity), ticksToNs(event.start - traced.startTicks),
                                       ticksToNs(event.ticks)});
        }
        pipeline.droppedEvents += tracer.droppedEvents();
        const double probeNs = static_cast<double>(tracer.spanCount()) * traced.stageProbe.totalNs;
        trace.probeNs += probeNs;
        // With threads, or beside an accelerator's kernels, it is not known how much of that fell into the gaps.
        trace.gapNs -= lane == 0 && !trace.isConcurrent && trace.deviceTiming.empty() ? probeNs : 0;
    }
}

} // namespace opscope

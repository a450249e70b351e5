#pragma once

#include "engine/measure/round.h"
#include "engine/store/session_writer.h"

#include <span>
#include <vector>

namespace opscope {

/// The planned point with the figures of its rounds so far: one or more, all of them Ok.
Point summarisePoint(Point planned, std::span<const RoundResult> rounds);

/// Each op's median over the traced rounds, and a last row for dispatch: what the other parts leave of the overhead.
std::vector<OpRecord> summariseOps(const Point& summary, std::span<const RoundResult> rounds);

/// The median of each time over the traced rounds, with the counts and the events of the first.
PipelineRecord summarisePipeline(std::span<const RoundResult> rounds);

/// What is stored of the round with this number, which counts from 0.
std::vector<SampleSeries> rawSamples(const RoundResult& round, int number);

} // namespace opscope

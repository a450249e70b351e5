#pragma once

#include "engine/store/pipeline_record.h"
#include "engine/store/session.h"

#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// One stage as people read it.
struct StageRow {
    /// Its place in PipelineProfile::stages.
    std::size_t index = 0;
    StageProfile stage;
    /// How many bodies it lies in.
    int depth = 0;
    /// Elements a second of the point's time.
    std::optional<double> throughput;
    /// Elements a second that its workers would give if they never waited.
    std::optional<double> rateAlone;
    /// Parts of the call that an average worker of it spends so. Together they are 1 at most.
    double ownShare = 0;
    double starvedShare = 0;
    double blockedShare = 0;
    /// From 0 to 1; nothing without a queue.
    std::optional<double> queueShare;
    bool isBottleneck = false;
};

struct FunctionRow {
    FunctionProfile function;
    /// Nothing if its body never ran.
    std::optional<double> overheadPerIterationNs;
};

struct PipelineReport {
    /// Each stage follows its input and the streams of its body, so a source comes first and a sink last.
    std::vector<StageRow> stages;
    /// Names the bottleneck with the evidence, or says why none is marked. Empty without stages.
    std::string verdict;
    std::vector<FunctionRow> functions;
    /// The point's own overhead over the runs of all functions' bodies.
    std::optional<double> overheadPerIterationNs;
    /// Gives that figure, and says how far to trust those of the rows. Empty without functions.
    std::string functionNote;
};

PipelineReport reportPipeline(const Point& point, const PipelineRecord& record);

/// "1.25K/s", or "-".
std::string formatRate(std::optional<double> perSecond);
/// "3.2 of 4"; empty without a queue.
std::string formatQueue(const StageProfile& stage);
/// The elements that each lane gave: "3 + 4 + 3", or "8 × 12 to 13" for many. Empty for a single lane.
std::string formatShares(const StageProfile& stage);

} // namespace opscope

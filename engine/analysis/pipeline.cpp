#include "engine/analysis/pipeline.h"

#include "engine/measure/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr double kNsPerSecond = 1e9;
/// A bottleneck works this many times as long as the next stage, and for this share of the call.
constexpr double kClearLead = 1.25;
constexpr double kLeastShare = 0.2;

double ownPerWorkerNs(const StageRow& row) {
    return row.stage.ownNs / std::max(row.stage.workers, 1);
}

std::optional<double> rate(std::int64_t elements, double ns) {
    return ns > 0 ? std::optional(static_cast<double>(elements) * kNsPerSecond / ns) : std::nullopt;
}

StageRow rowOf(std::size_t index, int depth, const Point& point, const PipelineRecord& record) {
    StageRow row{index, record.profile.stages[index], depth};
    const StageProfile& stage = row.stage;
    row.throughput = rate(stage.elements, point.timeNs ? point.timeNs->value : 0);
    row.rateAlone = rate(stage.elements, ownPerWorkerNs(row));
    // Medians of parts can add up to more than the median of the whole.
    const double wholeNs =
        std::max(record.wallNs * std::max(stage.workers, 1), stage.ownNs + stage.starvedNs + stage.blockedNs);
    if (wholeNs > 0) {
        row.ownShare = stage.ownNs / wholeNs;
        row.starvedShare = stage.starvedNs / wholeNs;
        row.blockedShare = stage.blockedNs / wholeNs;
    }
    if (stage.queueCapacity > 0) {
        row.queueShare = std::clamp(stage.queueFill / static_cast<double>(stage.queueCapacity), 0.0, 1.0);
    }
    return row;
}

/// A consumer comes before what it reads, so no recursion is needed: each stage goes in right before its consumer,
/// and before the streams of that one's body if it is the input.
std::vector<StageRow> inReadingOrder(const Point& point, const PipelineRecord& record) {
    const std::vector<StageProfile>& stages = record.profile.stages;
    std::vector<StageRow> rows;
    for (std::size_t index = 0; index < stages.size(); ++index) {
        auto place = std::ranges::find(rows, static_cast<std::size_t>(stages[index].consumer), &StageRow::index);
        int depth = place == rows.end() ? 0 : place->depth;
        if (stages[index].isInBody) {
            ++depth;
        } else if (place != rows.end()) {
            while (place != rows.begin() && std::prev(place)->depth > depth) {
                --place;
            }
        }
        rows.insert(place, rowOf(index, depth, point, record));
    }
    return rows;
}

std::string markBottleneck(std::vector<StageRow>& rows) {
    std::vector<StageRow*> ranked(rows.size());
    std::ranges::transform(rows, ranked.begin(), [](StageRow& row) { return &row; });
    std::ranges::stable_sort(ranked, std::greater(), [](const StageRow* row) { return ownPerWorkerNs(*row); });
    StageRow& first = *ranked.front();
    const std::string work = formatDuration(ownPerWorkerNs(first));
    if (first.ownShare < kLeastShare) {
        return fmt::format("No stage stands out: the busiest, {}, works for only {:.0f}% of the call.",
                           first.stage.node, 100 * first.ownShare);
    }
    std::string comparison;
    if (ranked.size() > 1) {
        const StageRow& second = *ranked[1];
        const std::string secondWork = formatDuration(ownPerWorkerNs(second));
        if (ownPerWorkerNs(first) < kClearLead * ownPerWorkerNs(second)) {
            return fmt::format("No stage stands out: {} and {} work about as long, {} and {} per worker.",
                               first.stage.node, second.stage.node, work, secondWork);
        }
        comparison = fmt::format(", against {} for the next stage, {}", secondWork, second.stage.node);
    }
    first.isBottleneck = true;
    return fmt::format("{} is the bottleneck: {} for {} ({:.0f}% of the call){}.", first.stage.node,
                       first.stage.workers > 1 ? fmt::format("its {} workers each work", first.stage.workers)
                                               : "it works",
                       work, 100 * first.ownShare, comparison);
}

void addFunctions(const Point& point, const PipelineRecord& record, PipelineReport& report) {
    std::int64_t iterations = 0;
    for (const FunctionProfile& function : record.profile.functions) {
        iterations += function.calls;
        report.functions.push_back(
            {function, function.calls > 0 ? std::optional(function.overheadNs / static_cast<double>(function.calls))
                                          : std::nullopt});
    }
    if (iterations == 0) {
        return;
    }
    if (!point.overheadNs) {
        report.functionNote = "The whole call has no overhead figure, so these traced ones are rough.";
        return;
    }
    report.overheadPerIterationNs = point.overheadNs->value / static_cast<double>(iterations);
    report.functionNote = fmt::format("The whole call has {} of overhead per iteration, over {} of them.",
                                      formatDuration(*report.overheadPerIterationNs), groupedDigits(iterations));
    if (point.overheadMethod == "empty_kernels") {
        report.functionNote += " Trust that over the rows: their kernels are too short to trace well.";
    }
}

} // namespace

PipelineReport reportPipeline(const Point& point, const PipelineRecord& record) {
    PipelineReport report{.stages = inReadingOrder(point, record)};
    if (!report.stages.empty()) {
        report.verdict = markBottleneck(report.stages);
    }
    addFunctions(point, record, report);
    return report;
}

std::string formatRate(std::optional<double> perSecond) {
    // A rate is no power of two, even if it happens to be a multiple of 1024.
    return perSecond ? formatCount(*perSecond > 0 ? std::nextafter(*perSecond, 0.0) : 0) + "/s" : "-";
}

std::string formatQueue(const StageProfile& stage) {
    return stage.queueCapacity > 0 ? fmt::format("{:.1f} of {}", stage.queueFill, stage.queueCapacity) : "";
}

std::string formatShares(const StageProfile& stage) {
    constexpr std::size_t kMostListed = 4;
    std::vector<std::int64_t> counts;
    for (const StageShare& share : stage.shares) {
        if (share.elements > 0) {
            counts.push_back(share.elements);
        }
    }
    if (counts.size() <= kMostListed) {
        return counts.size() < 2 ? "" : fmt::format("{}", fmt::join(counts, " + "));
    }
    const auto [least, most] = std::ranges::minmax(counts);
    return fmt::format("{} × {}{}", counts.size(), least, least == most ? "" : fmt::format(" to {}", most));
}

} // namespace opscope

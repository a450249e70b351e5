#include "tests/window_bench/timeline_frames.h"

#include "engine/measure/statistics.h"
#include "engine/measure/units.h"
#include "views/timeline/timeline_plot.h"

#include <QElapsedTimer>
#include <QTest>

#include <algorithm>
#include <random>
#include <stdexcept>

namespace opscope {
namespace {

constexpr std::int64_t kEvents = 1'000'000;
constexpr std::size_t kThreads = 8;

/// Threads that call host code with three ops in it, one of which is a launch, and a device that runs those.
TimelineRecord millionEvents() {
    TimelineRecord record{.ops = {{"y/h", "host_call", "host_call", "cpu"},
                                  {"", "allocate", "allocation", "cpu"},
                                  {"y/h/a", "tanh", "kernel", "cpu"},
                                  {"y/h/b", "mul", "launch", "cuda:0"},
                                  {"y/h/b", "mul", "kernel", "cuda:0"}}};
    for (std::size_t thread = 0; thread < kThreads; ++thread) {
        record.lanes.push_back({.name = "worker " + std::to_string(thread + 1), .device = "cpu"});
    }
    record.lanes.push_back({"cuda:0 kernels", LaneKind::Kernels, "cuda:0"});
    std::mt19937 random(kThreads); // NOLINT(bugprone-random-generator-seed): every run draws the same picture
    const auto about = [&](std::int64_t ns) { return (ns / 2) + (static_cast<std::int64_t>(random()) % ns); };
    std::vector<std::int64_t> clocksNs(record.lanes.size());
    for (std::uint32_t flow = 1; flow <= kEvents / record.ops.size(); ++flow) {
        const std::size_t thread = flow % kThreads;
        std::int64_t& nowNs = clocksNs[thread];
        const std::int64_t callNs = nowNs += about(400);
        for (const std::uint32_t op : {1, 2, 3}) {
            nowNs += about(100);
            nowNs += record.lanes[thread]
                         .spans.emplace_back(TimelineSpan{nowNs, about(600), op, op == 3 ? flow : 0})
                         .durationNs;
        }
        record.lanes[thread].spans.push_back({callNs, nowNs - callNs, 0});
        const TimelineSpan kernel{std::max(nowNs, clocksNs.back()), about(200), 4, flow};
        record.lanes.back().spans.push_back(kernel);
        record.wallNs = clocksNs.back() = kernel.endNs();
    }
    return record;
}

} // namespace

std::vector<double> timelineFrameTimesNs(QSize size) {
    constexpr int kFramesPerZoom = 30;
    constexpr int kPixelsPerFrame = 7;
    views::TimelinePlot plot;
    plot.resize(size);
    plot.present(std::make_shared<const TimelineLayout>(millionEvents()), std::nullopt);
    plot.markOps([](const TimelineOp& op) { return op.node == "y/h/b"; });
    plot.show();
    if (!QTest::qWaitForWindowExposed(&plot)) {
        throw std::runtime_error("the timeline did not open");
    }
    std::vector<double> timesNs;
    for (plot.zoom(2); plot.range().lengthNs > 1000; plot.zoom(3)) {
        QPoint pointer = plot.rect().center();
        QTest::mousePress(plot.windowHandle(), Qt::LeftButton, {}, pointer);
        for (int frame = 0; frame < kFramesPerZoom; ++frame) {
            const double beforeNs = plot.range().startNs;
            QElapsedTimer timer;
            timer.start();
            QTest::mouseMove(plot.windowHandle(), pointer -= QPoint(kPixelsPerFrame, 0));
            QCoreApplication::sendPostedEvents();
            timesNs.push_back(static_cast<double>(timer.nsecsElapsed()));
            if (plot.range().startNs == beforeNs) {
                throw std::runtime_error("the drag did not pan the timeline");
            }
        }
        QTest::mouseRelease(plot.windowHandle(), Qt::LeftButton, {}, pointer);
    }
    return timesNs;
}

std::vector<Goal> measureTimeline() {
    constexpr double kLongestFrameNs = 33e6;
    const std::vector<double> timesNs = timelineFrameTimesNs({1920, 1080});
    const double slowestNs = std::ranges::max(timesNs);
    return {{"panning a timeline of a million events",
             "median " + formatDuration(median(timesNs)) + ", slowest " + formatDuration(slowestNs),
             "every frame under " + formatDuration(kLongestFrameNs), slowestNs < kLongestFrameNs}};
}

} // namespace opscope

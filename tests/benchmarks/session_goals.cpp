#include "engine/errors.h"
#include "engine/measure/units.h"
#include "engine/platform/child_process.h"
#include "engine/platform/files.h"
#include "engine/store/session_reader.h"
#include "engine/workload/examples.h"
#include "engine/workload/params.h"
#include "engine/workload/workload_file.h"
#include "tests/benchmarks/goals.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace opscope {
namespace {

struct TimedRun {
    std::vector<Point> points;
    double firstPointNs = 0;
    double totalNs = 0;
};

/// As the window does it.
TimedRun runCli(const Workload& workload) {
    constexpr double kPatienceNs = 600e9;
    const TemporaryFolder folder;
    const std::filesystem::path file = folder.path() / "workload.json";
    const std::filesystem::path database = folder.path() / "sessions.db";
    saveWorkload(workload, file);

    const auto start = std::chrono::steady_clock::now();
    ChildProcess process("/usr/bin/env",
                         {"XDG_CACHE_HOME=" + folder.path().string(), thisProgram().replace_filename("opscope-cli"),
                          "run", file, "--db", database, "--events"});
    TimedRun run;
    while (const std::optional<std::string> event = process.readLine(kPatienceNs)) {
        run.totalNs = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
        if (run.firstPointNs == 0 && event->find("progress") != std::string::npos) {
            run.firstPointNs = run.totalNs;
        }
    }
    const SessionReader reader(database);
    const Session session = reader.load(reader.find("1"));
    if (session.summary.status != SessionStatus::Finished) {
        throw RunError("opscope-cli " + process.stop());
    }
    run.points = session.points;
    return run;
}

/// Not a number if it was not measured, so that every comparison with it fails.
double valueOf(const std::optional<Estimate>& estimate) {
    return estimate ? estimate->value : NAN;
}

const Point& pointOf(const std::vector<Point>& points, std::string_view strategy) {
    return points.at(static_cast<std::size_t>(std::ranges::find(points, strategy, &Point::strategy) - points.begin()));
}

} // namespace

std::vector<Goal> measureStrategyOrder() {
    Workload workload = builtInExamples().front().workload;
    applySetting(workload, "n=1024");
    applySetting(workload, "width=16");
    const std::vector<Point> points = runCli(workload).points;

    Goal order{"Row normalisation of 1024 x 16", "", "each faster than the one before", true};
    double previousNs = INFINITY;
    for (const std::string_view strategy : {"eager", "graph", "vectorized", "fused"}) {
        const double ns = valueOf(pointOf(points, strategy).timeNs);
        order.figure += order.figure.empty()
                            ? fmt::format("{} {}", strategy, formatDuration(ns))
                            : fmt::format(", {} {} ({:.1f}x)", strategy, formatDuration(ns), previousNs / ns);
        order.isMet = order.isMet && ns < previousNs;
        previousNs = ns;
    }
    const std::int64_t kernels = pointOf(points, "fused").counts.kernels;
    return {order, {"Kernels in one fused call of it", std::to_string(kernels), "1", kernels == 1}};
}

std::vector<Goal> measureSpin() {
    const Workload workload = parseWorkload(R"({"format": 1, "outputs": ["y"], "nodes": [
        {"id": "x", "op": "uniform", "shape": [1]}, {"id": "y", "op": "spin", "inputs": ["x"], "us": 1000}]})");
    Goal goal{"Overhead of a 1 ms spin", "", "under 5%", true};
    for (const Point& point : runCli(workload).points) {
        const double percent = 100 * valueOf(point.overheadShare);
        goal.figure += fmt::format("{}{} {:.3f}%", goal.figure.empty() ? "" : ", ", point.strategy, percent);
        goal.isMet = goal.isMet && percent < 5;
    }
    return {goal};
}

std::vector<Goal> measureExamples() {
    std::vector<Goal> goals;
    for (const Example& example : builtInExamples()) {
        const TimedRun run = runCli(example.workload);
        const auto measured = std::ranges::count(run.points, PointStatus::Ok, &Point::status);
        goals.push_back({"Example " + example.key,
                         fmt::format("first point after {}, {} of {} points in {}", formatDuration(run.firstPointNs),
                                     measured, run.points.size(), formatDuration(run.totalNs)),
                         "2 s, all in 15 s",
                         run.firstPointNs <= 2e9 && run.totalNs <= 15e9 && measured == std::ssize(run.points)});
    }
    return goals;
}

} // namespace opscope

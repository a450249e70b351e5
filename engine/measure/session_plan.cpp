#include "engine/measure/session_plan.h"

#include "engine/check/lower.h"
#include "engine/devices/device_list.h"
#include "engine/errors.h"
#include "engine/execute/executable.h"
#include "engine/measure/point_names.h"
#include "engine/platform/system_info.h"
#include "engine/resources/built_in.h"
#include "engine/workload/params.h"

#include <algorithm>

namespace opscope {
namespace {

std::vector<Point> planSeries(const RunSettings& settings) {
    std::vector<Strategy> simplestFirst = settings.strategies;
    std::ranges::sort(simplestFirst);
    std::vector<Point> series;
    for (const Strategy strategy : simplestFirst) {
        for (const std::string& device : settings.devices) {
            for (const int threads : settings.threads) {
                for (const std::string& data : settings.dataModes) {
                    series.push_back({.strategy = std::string(strategyName(strategy)),
                                      .device = requireDevice(device).name,
                                      .threads = threads,
                                      .data = data});
                }
            }
        }
    }
    return series;
}

} // namespace

JsonObject describeMachine() {
    const BuildInfo build = buildInfo();
    return {
        {"processor", requireDevice("cpu").model},       {"cores", std::int64_t{host::availableThreads()}},
        {"memory_bytes", usableMemoryBytes()},           {"os", operatingSystem()},
        {"compiler", std::string(build.compiler)},       {"build_type", std::string(build.type)},
        {"opscope_version", std::string(build.version)}, {"load", loadAverage()},
    };
}

std::vector<Point> checkSweep(const Workload& workload) {
    std::vector<Point> sizes;
    for (const Params& params : expandSweep(workload)) {
        try {
            sizes.push_back({.params = params, .inputElements = inputElements(*lower(workload, params))});
        } catch (const InputError& error) {
            if (workload.sweep.empty()) {
                throw;
            }
            throw InputError(error.node(),
                             error.problem() + " (at " + describeSweptParams(params, workload.sweep) + ")");
        }
    }
    return sizes;
}

Session planSession(std::string name, const Workload& workload, const RunSettings& settings) {
    Session session{.summary = {.name = std::move(name), .workload = workload.name},
                    .workload = workload,
                    .settings = describeSettings(settings),
                    .machine = describeMachine()};
    const std::vector<Point> series = planSeries(settings);
    for (const Point& size : checkSweep(workload)) {
        for (Point point : series) {
            point.params = size.params;
            point.inputElements = size.inputElements;
            session.points.push_back(std::move(point));
        }
    }
    session.plannedPoints = static_cast<int>(session.points.size());
    return session;
}

} // namespace opscope

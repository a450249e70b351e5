#include "engine/measure/session_plan.h"

#include "engine/check/lower.h"
#include "engine/devices/host_device.h"
#include "engine/errors.h"
#include "engine/execute/executable.h"
#include "engine/measure/point_names.h"
#include "engine/platform/processor.h"
#include "engine/platform/system_info.h"
#include "engine/resources/built_in.h"
#include "engine/workload/params.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// Empty if it does.
std::string whyNotApplying(Strategy strategy, const std::string& device, const DeviceSurvey& survey) {
    const bool applies = std::ranges::any_of(survey, [&](const SurveyedDevice& each) {
        return each.info.name == device && std::ranges::count(each.strategies, strategy) > 0;
    });
    return applies
               ? ""
               : fmt::format("{} needs an accelerator that can capture graphs, such as a CUDA device, and {} is none",
                             strategyName(strategy), device);
}

void addSeries(Point point, const RunSettings& settings, std::vector<Point>& series) {
    for (const int threads : settings.threads) {
        for (const std::string& data : settings.dataModes) {
            point.threads = threads;
            point.data = data;
            series.push_back(point);
        }
    }
}

Point seriesUnless(const std::string& obstacle, std::string name, std::string device) {
    return {.strategy = std::move(name),
            .device = std::move(device),
            .status = obstacle.empty() ? PointStatus::Ok : PointStatus::Skipped,
            .reason = obstacle};
}

/// Where the settings name no strategies, they get those that apply somewhere.
std::vector<Point> planSeries(RunSettings& settings, const DeviceSurvey& survey) {
    const bool takesAll = settings.strategies.empty();
    const auto isNamed = [&](Strategy strategy) { return std::ranges::count(settings.strategies, strategy) > 0; };
    std::vector<Point> series;
    for (const StrategyInfo& info : strategies()) {
        const std::size_t before = series.size();
        for (const std::string& device : settings.devices) {
            const std::string obstacle = whyNotApplying(info.strategy, device, survey);
            if (takesAll ? obstacle.empty() : isNamed(info.strategy)) {
                addSeries(seriesUnless(obstacle, std::string(info.name), device), settings, series);
            }
        }
        if (takesAll && series.size() > before) {
            settings.strategies.push_back(info.strategy);
        }
    }
    return series;
}

/// One choice of ways serves the whole sweep.
std::vector<const Way*> waysFor(const Workload& workload, const std::vector<std::string>& choices) {
    Pattern pattern = Pattern::Plain;
    for (const Params& params : choices.empty() ? std::vector<Params>() : expandSweep(workload)) {
        pattern = std::max(pattern, patternOf(*lower(workload, params)));
    }
    std::vector<const Way*> ways;
    for (const std::string& choice : choices) {
        std::ranges::copy_if(waysOf(choice, pattern), std::back_inserter(ways),
                             [&](const Way* way) { return std::ranges::count(ways, way) == 0; });
    }
    return ways;
}

void addPythonSeries(const Workload& workload, const RunSettings& settings, std::vector<Point>& series) {
    for (const Way* way : waysFor(workload, settings.frameworks)) {
        for (const std::string& device : settings.devices) {
            addSeries(seriesUnless(settings.python.obstacle(way->framework), way->series(), device), settings, series);
        }
    }
    // Such a function chooses its own device, and knows of no copies.
    RunSettings once = settings;
    once.dataModes.resize(1);
    for (const OwnFunction& function : settings.functions) {
        const std::string obstacle =
            function.file.empty() ? "a session does not keep the file of your own function; name it with --function"
                                  : settings.python.obstacle();
        addSeries(seriesUnless(obstacle, function.series, std::string(kHostDeviceName)), once, series);
    }
}

void addVersions(const RunSettings& settings, JsonObject& machine) {
    if (!settings.python.version.empty()) {
        machine.emplace_back("python_version", settings.python.version);
    }
    for (const auto& [framework, version] : settings.python.versions) {
        const std::string_view name = infoOf(framework).name;
        const auto isChosen = [&](const std::string& choice) { return choice.starts_with(name); };
        if (framework == Framework::NumPy || std::ranges::any_of(settings.frameworks, isChosen)) {
            machine.emplace_back(fmt::format("{}_version", name), version);
        }
    }
}

JsonList describeDevices(const DeviceSurvey& survey) {
    JsonList devices;
    for (const SurveyedDevice& device : survey) {
        devices.emplace_back(describeDevice(device));
    }
    return devices;
}

} // namespace

JsonObject describeMachine() {
    const BuildInfo build = buildInfo();
    return {
        {"processor", processorModel()},
        {"cores", std::int64_t{host::availableThreads()}},
        {"memory_bytes", usableMemoryBytes()},
        {"os", operatingSystem()},
        {"compiler", std::string(build.compiler)},
        {"build_type", std::string(build.type)},
        {"opscope_version", std::string(build.version)},
        {"load", loadAverage()},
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

Session planSession(std::string name, const Workload& workload, RunSettings settings, const DeviceSurvey& survey,
                    JsonObject machine) {
    const std::vector<Point> sizes = checkSweep(workload);
    std::vector<Point> series = planSeries(settings, survey);
    addPythonSeries(workload, settings, series);
    Session session{.summary = {.name = std::move(name), .workload = workload.name},
                    .workload = workload,
                    .settings = describeSettings(settings),
                    .machine = std::move(machine)};
    session.machine.emplace_back("devices", describeDevices(survey));
    addVersions(settings, session.machine);
    for (const Point& size : sizes) {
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

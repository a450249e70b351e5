#include "app/cli/lesson_runs.h"

#include "app/cli/argument_values.h"
#include "app/cli/events.h"
#include "app/cli/measuring.h"
#include "app/cli/output.h"
#include "engine/devices/host_device.h"
#include "engine/errors.h"
#include "engine/measure/worker_process.h"
#include "engine/platform/child_process.h"
#include "engine/platform/interrupt.h"
#include "engine/store/recorded_sessions.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::cli {
namespace {

/// The one that a node with the device "gpu" would get. Empty if there is none.
std::string findAccelerator() {
    const Workload probe = parseWorkload(R"({"format": 1, "outputs": ["y"], "nodes": [
        {"id": "x", "op": "uniform", "shape": [1]}, {"id": "y", "op": "neg", "inputs": ["x"], "device": "gpu"}]})");
    const DeviceSurvey survey = surveyInChildProcess(thisProgram(), probe, {std::string(kHostDeviceName)});
    return survey.size() > 1 ? survey.back().info.name : "";
}

class LessonRunner {
public:
    LessonRunner(const Arguments& arguments, const Lesson& lesson) : m_arguments(arguments), m_lesson(lesson) {
        if (arguments.devices.size() > 1 || std::ranges::count(arguments.devices, kHostDeviceName) > 0) {
            throw InputError("--device takes the one accelerator that the lesson is to use, such as cuda:0");
        }
        if (!arguments.devices.empty()) {
            m_accelerator = arguments.devices.front();
        }
        if (arguments.addsFrameworks) {
            m_python = surveyPython(arguments.python);
        }
    }

    std::optional<SessionId> take(const LessonRun& run) {
        RunSettings settings = settingsOf(run);
        if (!run.recorded.empty() && settings.frameworks.empty()) {
            const SessionId id = importRecordedSession(run.recorded, databaseFrom(m_arguments));
            if (m_arguments.printsEvents) {
                printSessionEvent(id, 0);
            }
            return id;
        }
        if (settings.devices.empty()) {
            return std::nullopt;
        }
        const std::string name = m_lesson.title + (&run == m_lesson.runs.data() ? "" : " (" + run.name + ")");
        Run planned = planRun(localMachine(thisProgram()), name, run.workload, settings);
        planned.plan.summary.tags = {std::string(kLessonTag)};
        SessionWriter writer(databaseFrom(m_arguments), planned.plan);
        measure(m_arguments, *planned.machine, {jobFor(planned, writer)});
        return writer.id();
    }

private:
    std::vector<std::string> devicesOf(const LessonRun& run) {
        std::vector<std::string> devices;
        for (const std::string& device : run.devices) {
            if (device == kAnyAccelerator && !m_accelerator) {
                m_accelerator = findAccelerator();
            }
            if (const std::string name = device == kAnyAccelerator ? m_accelerator.value_or("") : device;
                !name.empty()) {
                devices.push_back(name);
            }
        }
        return devices;
    }

    /// A framework that is missing gives skipped series, which say how to install it, unless there is a recording.
    std::vector<std::string> frameworksOf(const LessonRun& run) const {
        const auto isInstalled = [&](const std::string& choice) {
            return m_python.obstacle(waysOf(choice, Pattern::Plain).front()->framework).empty();
        };
        const bool isLive =
            m_arguments.addsFrameworks && (run.recorded.empty() || std::ranges::all_of(run.frameworks, isInstalled));
        return isLive ? run.frameworks : std::vector<std::string>();
    }

    RunSettings settingsOf(const LessonRun& run) {
        RunSettings settings;
        std::ranges::transform(run.strategies, std::back_inserter(settings.strategies), parseStrategy);
        settings.devices = run.devices.empty() ? settings.devices : devicesOf(run);
        settings.threads = run.threads.empty() ? settings.threads : run.threads;
        settings.dataModes = run.dataModes.empty() ? settings.dataModes : run.dataModes;
        settings.frameworks = frameworksOf(run);
        settings.python = settings.frameworks.empty() ? PythonSurvey() : m_python;
        // A class waits for it, so it takes no further rounds to tighten an interval.
        settings.rounds = m_arguments.rounds ? settingsFrom({.rounds = m_arguments.rounds}).rounds : run.rounds;
        settings.maxRounds = settings.rounds;
        return settings;
    }

    const Arguments& m_arguments;
    const Lesson& m_lesson;
    std::optional<std::string> m_accelerator;
    PythonSurvey m_python;
};

} // namespace

LessonSessions measureLesson(const Arguments& arguments, const Lesson& lesson) {
    if (arguments.lessonRun && lesson.run(*arguments.lessonRun) == nullptr) {
        throw InputError(fmt::format("--run: the lesson has no run '{}'", onOneLine(*arguments.lessonRun)));
    }
    LessonRunner runner(arguments, lesson);
    catchInterrupts();
    LessonSessions sessions;
    for (const LessonRun& run : lesson.runs) {
        if (arguments.lessonRun ? run.name == *arguments.lessonRun : !run.isTry || arguments.takesTries) {
            if (const std::optional<SessionId> id = runner.take(run)) {
                sessions.emplace(run.name, *id);
            }
        }
    }
    return sessions;
}

} // namespace opscope::cli

#include "engine/lessons/lesson_results.h"

#include "engine/compare/series_filter.h"
#include "engine/devices/host_device.h"
#include "engine/frameworks/ways.h"
#include "engine/measure/point_names.h"
#include "engine/store/session_reader.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::string_view kNoAccelerator =
    "This machine has no accelerator, so what needs one is left out. Any OpenCL driver will do, even one that runs on "
    "the processor: on Debian or Ubuntu, install pocl-opencl-icd.";

bool isOnAccelerator(const Point& point) {
    return point.device != kHostDeviceName;
}

bool wantsAccelerator(const LessonRun& run) {
    return std::ranges::count(run.devices, kAnyAccelerator) > 0;
}

std::string factOf(const Session& session, std::string_view key) {
    const JsonValue* fact = findKey(session.machine, key);
    return fact == nullptr ? "" : formatParamValue(*fact);
}

std::string recordedNote(const Session& session) {
    std::string versions;
    for (const FrameworkInfo& info : frameworks()) {
        if (const std::string version = factOf(session, fmt::format("{}_version", info.name)); !version.empty()) {
            versions += fmt::format("{} {}, ", info.title, version);
        }
    }
    return fmt::format("The recorded figures are from a built-in session, measured on {}, {} cores, {}Python {}.",
                       factOf(session, "processor"), factOf(session, "cores"), versions,
                       factOf(session, "python_version"));
}

/// Orders points by the size of their inputs, and then by their place in the sweep.
bool isNoSmaller(const Point& later, const Point& earlier) {
    return later.params != earlier.params && later.inputElements >= earlier.inputElements;
}

} // namespace

LessonResults::LessonResults(const Lesson& lesson, const SessionReader& reader, const LessonSessions& sessions)
    : m_lesson(lesson), m_reader(&reader) {
    for (const auto& [run, id] : sessions) {
        m_sessions.emplace(run, reader.load(id));
    }
}

const Session* LessonResults::session(std::string_view run) const {
    const auto found = m_sessions.find(run);
    return found == m_sessions.end() ? nullptr : &found->second;
}

const Point* LessonResults::point(const LessonPoint& named) const {
    const Session* measured = session(named.run);
    if (measured == nullptr) {
        return nullptr;
    }
    const SeriesFilter filter{named.strategy, "", named.threads, named.data, named.params};
    const Point* found = nullptr;
    for (const Point& point : measured->points) {
        const bool isOnDevice = named.device.empty() || isOnAccelerator(point) == (named.device == kAnyAccelerator);
        if (isOnDevice && filter.picks(point) && (found == nullptr || isNoSmaller(point, *found))) {
            found = &point;
        }
    }
    return found;
}

bool LessonResults::isRecorded(const LessonRun& run) const {
    const Session* shown = session(run.name);
    return shown != nullptr && wasRecorded(*shown);
}

std::string LessonResults::whyMissing(const LessonPoint& named) const {
    const LessonRun& run = *m_lesson.run(named.run);
    const Session* measured = session(named.run);
    if (const Point* found = point(named)) {
        return found->timeNs
                   ? ""
                   : fmt::format("There is no time for {} ({}): {}.", describePoint(*found, measured->workload.sweep),
                                 statusName(found->status), found->reason);
    }
    if (measured == nullptr && run.isTry) {
        return "";
    }
    const bool needsAccelerator = named.device == kAnyAccelerator || (wantsAccelerator(run) && run.devices.size() == 1);
    if (needsAccelerator && (measured == nullptr || measured->summary.status == SessionStatus::Finished)) {
        return std::string(kNoAccelerator);
    }
    return fmt::format("The point '{}' was not measured.", named.name);
}

std::vector<std::string> LessonResults::caveats() const {
    std::vector<std::string> notes;
    const auto add = [&](std::string note) {
        if (std::ranges::count(notes, note) == 0) {
            notes.push_back(std::move(note));
        }
    };
    std::map<std::string, std::string> disturbances;
    for (const LessonRun& run : m_lesson.runs) {
        const Session* shown = session(run.name);
        const std::vector<Point> none;
        const std::vector<Point>& points = shown == nullptr ? none : shown->points;
        const auto accelerated = std::ranges::find_if(points, isOnAccelerator);
        if (isRecorded(run)) {
            add(recordedNote(*shown));
            continue;
        }
        if (accelerated == points.end() && wantsAccelerator(run) && !run.isTry) {
            add(std::string(kNoAccelerator));
        } else if (accelerated != points.end() && isAcceleratorOnProcessor(accelerated->device, *shown)) {
            add(fmt::format("The accelerator here, {}, is really the CPU. Its launches, copies and waits are real, but "
                            "its times say nothing about a GPU.",
                            accelerated->device));
        }
        for (const Disturbance& each : shown == nullptr ? std::vector<Disturbance>() : shown->disturbances) {
            disturbances.emplace(each.kind, each.text);
        }
    }
    for (const auto& [kind, text] : disturbances) {
        add(text);
    }
    return notes;
}

bool wasRecorded(const Session& session) {
    return std::ranges::count(session.summary.tags, kLessonTag) == 0;
}

bool isAcceleratorOnProcessor(const std::string& device, const Session& session) {
    return deviceLabel(device, session) != device;
}

} // namespace opscope

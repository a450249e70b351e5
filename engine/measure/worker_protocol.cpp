#include "engine/measure/worker_protocol.h"

#include "engine/errors.h"
#include "engine/workload/workload_file.h"

#include <nlohmann/json.hpp>

/// Parameters travel as their own text, which keeps their order and 2 apart from 2.0.
template <>
struct nlohmann::adl_serializer<opscope::Params> {
    // NOLINTBEGIN(readability-identifier-naming): the library looks for these names
    static void to_json(json& message, const opscope::Params& params) { message = opscope::toJson(params); }
    static void from_json(const json& message, opscope::Params& params) {
        params = std::get<opscope::JsonObject>(opscope::parseJson(message.get<std::string>()));
    }
    // NOLINTEND(readability-identifier-naming)
};

/// JSON has no bytes, so they travel as two letters each.
template <>
struct nlohmann::adl_serializer<opscope::PackedTimeline> {
    // NOLINTBEGIN(readability-identifier-naming): the library looks for these names
    static void to_json(json& message, const opscope::PackedTimeline& timeline) {
        std::string letters;
        for (const unsigned char byte : timeline.bytes) {
            letters += static_cast<char>('a' + (byte / 16));
            letters += static_cast<char>('a' + (byte % 16));
        }
        message = json::array({timeline.spans, timeline.droppedSpans, std::move(letters)});
    }
    static void from_json(const json& message, opscope::PackedTimeline& timeline) {
        timeline = {message.at(0).get<std::int64_t>(), message.at(1).get<std::int64_t>()};
        const auto& letters = message.at(2).get_ref<const std::string&>();
        for (std::size_t index = 0; index + 1 < letters.size(); index += 2) {
            timeline.bytes += static_cast<char>((16 * (letters[index] - 'a')) + (letters[index + 1] - 'a'));
        }
    }
    // NOLINTEND(readability-identifier-naming)
};

namespace opscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScriptRequest, series, python, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoundRequest, params, strategy, device, threads, startsOnHost, isPlacementStrict,
                                   logsPlacement, memoryCapBytes, budgetNs, overheadMethod, checksOutputs, takesSamples,
                                   timelineEvents, script)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpTotal, node, op, kind, requestedDevice, device, reason, calls, isTimed, totalNs,
                                   exposedNs, bytes, source)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StageShare, lane, elements, ownNs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StageProfile, node, op, consumer, isInBody, workers, elements, ownNs, starvedNs,
                                   blockedNs, queueCapacity, queueFill, shares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StageEvent, stage, lane, state, startNs, durationNs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionProfile, node, executor, storage, workers, calls, tasks, wallNs, overheadNs,
                                   cpuNs, peakBytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PipelineProfile, stages, events, droppedEvents, functions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallTrace, ops, pipeline, wallNs, probeNs, kernelBusyNs, gapNs, kernels,
                                   isConcurrent, deviceTiming, deviceShortfall, peakBytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Samples, callsPerSample, timesNs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timings, calls, emptyCalls, yardstickNs, trace, tracedCalls, lanesWallNs,
                                   overheadMethod, overheadReason, pageFaultsPerCall, busyThreads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineOwner, line, node, op)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CodeListing, name, title, summary, language, text, owners)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recording, timeline, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoundResult, status, reason, failedNode, setupNs, compiledKernels, cachedKernels,
                                   placementLog, checkedAgainst, checkNote, holdsReference, isDeviceLost, timings,
                                   recording, process, elapsedNs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, name, kind, model)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SurveyedDevice, info, strategies)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SurveyAnswer, devices, refusal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnavailableBackend, backend, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceReport, devices, unavailable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PythonSurvey, program, version, versions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Disturbance, kind, text)

namespace {

struct WorkloadMessage {
    std::string text;
    std::vector<unsigned char> folder;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkloadMessage, text, folder)

std::string encode(const nlohmann::json& message) {
    // A reason can quote a compiler, whose output need not be UTF-8.
    return message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class Message>
Message decode(std::string_view line) {
    try {
        return nlohmann::json::parse(line).get<Message>();
    } catch (const nlohmann::json::exception& error) {
        throw RunError(std::string("a message between Opscope's processes is garbled: ") + error.what());
    }
}

} // namespace

std::string encodeWorkload(const Workload& workload) {
    // A folder's name need not be UTF-8, so it travels as bytes.
    return encode(WorkloadMessage{formatWorkload(workload), {workload.folder.begin(), workload.folder.end()}});
}

std::string encodeRequest(const RoundRequest& request) {
    return encode(request);
}

std::string encodeResult(const RoundResult& result) {
    return encode(result);
}

std::string encodeDeviceNames(const std::vector<std::string>& names) {
    return encode(names);
}

std::string encodeSurveyAnswer(const SurveyAnswer& answer) {
    return encode(answer);
}

std::string encodeDeviceReport(const DeviceReport& report) {
    return encode(report);
}

std::string encodePython(const PythonSurvey& python) {
    return encode(python);
}

std::string encodeDisturbances(const std::vector<Disturbance>& disturbances) {
    return encode(disturbances);
}

Workload decodeWorkload(std::string_view line) {
    const auto message = decode<WorkloadMessage>(line);
    Workload workload = parseWorkload(message.text);
    workload.folder.assign(message.folder.begin(), message.folder.end());
    return workload;
}

RoundRequest decodeRequest(std::string_view line) {
    return decode<RoundRequest>(line);
}

RoundResult decodeResult(std::string_view line) {
    return decode<RoundResult>(line);
}

std::vector<std::string> decodeDeviceNames(std::string_view line) {
    return decode<std::vector<std::string>>(line);
}

SurveyAnswer decodeSurveyAnswer(std::string_view line) {
    return decode<SurveyAnswer>(line);
}

DeviceReport decodeDeviceReport(std::string_view line) {
    return decode<DeviceReport>(line);
}

PythonSurvey decodePython(std::string_view line) {
    return decode<PythonSurvey>(line);
}

std::vector<Disturbance> decodeDisturbances(std::string_view line) {
    return decode<std::vector<Disturbance>>(line);
}

} // namespace opscope

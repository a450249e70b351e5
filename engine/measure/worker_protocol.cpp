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

namespace opscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoundRequest, params, strategy, device, threads, memoryCapBytes, budgetNs,
                                   overheadMethod, checksOutputs, takesSamples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpTotal, node, op, kind, requestedDevice, device, reason, calls, isTimed, totalNs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallTrace, ops, wallNs, probeNs, kernelBusyNs, gapNs, kernels, isConcurrent,
                                   peakBytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Samples, callsPerSample, timesNs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timings, calls, emptyCalls, trace, tracedCalls, overheadMethod, overheadReason,
                                   pageFaultsPerCall, busyThreads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoundResult, status, reason, failedNode, setupNs, compiledKernels, cachedKernels,
                                   checkedAgainst, holdsReference, timings, elapsedNs)

namespace {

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
    return encode(formatWorkload(workload));
}

std::string encodeRequest(const RoundRequest& request) {
    return encode(request);
}

std::string encodeResult(const RoundResult& result) {
    return encode(result);
}

Workload decodeWorkload(std::string_view line) {
    return parseWorkload(decode<std::string>(line));
}

RoundRequest decodeRequest(std::string_view line) {
    return decode<RoundRequest>(line);
}

RoundResult decodeResult(std::string_view line) {
    return decode<RoundResult>(line);
}

} // namespace opscope

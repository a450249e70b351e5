#pragma once

#include "engine/frameworks/python_survey.h"
#include "engine/measure/device_survey.h"
#include "engine/measure/round.h"

#include <string>
#include <string_view>

namespace opscope {

struct SurveyAnswer {
    DeviceSurvey devices;
    /// The message of an InputError, or nothing.
    std::string refusal;
};

/// Each message is one line of JSON. Both ends are the same program, so the form is free to change.
std::string encodeWorkload(const Workload& workload);
std::string encodeRequest(const RoundRequest& request);
std::string encodeResult(const RoundResult& result);
std::string encodeDeviceNames(const std::vector<std::string>& names);
std::string encodeSurveyAnswer(const SurveyAnswer& answer);
std::string encodeDeviceReport(const DeviceReport& report);
std::string encodePython(const PythonSurvey& python);
std::string encodeDisturbances(const std::vector<Disturbance>& disturbances);

/// All throw RunError for a line that is not such a message.
Workload decodeWorkload(std::string_view line);
RoundRequest decodeRequest(std::string_view line);
RoundResult decodeResult(std::string_view line);
std::vector<std::string> decodeDeviceNames(std::string_view line);
SurveyAnswer decodeSurveyAnswer(std::string_view line);
DeviceReport decodeDeviceReport(std::string_view line);
PythonSurvey decodePython(std::string_view line);
std::vector<Disturbance> decodeDisturbances(std::string_view line);

} // namespace opscope

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

/// How opscope-cli talks to its own copy on another machine. Each request is one line of fields, the first of which is
/// its verb, and gets one line in answer. Both ends are the same build, so the form is free to change.
namespace opscope::relay {

/// The command of opscope-cli that serves them.
inline constexpr const char* kCommand = "relay";
/// Starts each line from the other machine, to tell it from what a login script or a launcher prints.
inline constexpr std::string_view kMark = "opscope> ";

/// The first field of an answer. The others are results, or else the node and the problem of an error.
inline constexpr std::string_view kDone = "done";
inline constexpr std::string_view kBadInput = "bad input";
inline constexpr std::string_view kFailed = "failed";

inline constexpr std::string_view kDescribe = "describe";
inline constexpr std::string_view kDevices = "devices";
inline constexpr std::string_view kDisturbances = "disturbances";
/// The chosen Python, if there is one.
inline constexpr std::string_view kPython = "python";
/// A path in the relay's folder, and bytes to add to that file.
inline constexpr std::string_view kAppend = "append";
/// A workload whose paths count from that folder, and the names of devices.
inline constexpr std::string_view kSurvey = "survey";
/// The rest start with the name of a worker. This one goes on with a workload, and the next with a request and a limit.
inline constexpr std::string_view kStart = "start";
inline constexpr std::string_view kMeasure = "measure";
inline constexpr std::string_view kFinish = "finish";
inline constexpr std::string_view kStop = "stop";

/// Fields may hold any bytes. There is at least one.
using Fields = std::vector<std::string>;

std::string joinFields(std::span<const std::string> fields);
Fields splitFields(std::string_view line);

} // namespace opscope::relay

#pragma once

#include "engine/execute/strategy.h"
#include "engine/frameworks/python_survey.h"
#include "engine/workload/json_value.h"
#include "kernels/host/threads.h"

#include <cstdint>
#include <string>
#include <vector>

namespace opscope {

/// Half of the memory that this process can use.
std::int64_t defaultMemoryCapBytes();
/// The same for a process that can use so much.
constexpr std::int64_t defaultMemoryCapBytes(std::int64_t usableBytes) {
    return usableBytes / 2;
}

/// A Python file with `setup` and `run`.
struct OwnFunction {
    /// "python/NAME".
    std::string series;
    /// Never stored, so that no session can make Opscope run a file. Empty if it has not been given again.
    std::string file;
};

/// Throws InputError if there is no such file.
OwnFunction ownFunctionIn(const std::string& file);

/// Everything, beside the workload, that decides what a session measures and how.
struct RunSettings {
    /// Every combination of these four is one series. No strategies means those that apply on each device.
    std::vector<Strategy> strategies;
    std::vector<std::string> devices{"cpu"};
    std::vector<int> threads{host::availableThreads()};
    std::vector<std::string> dataModes{"resident"};
    /// Each is "FRAMEWORK" or "FRAMEWORK/WAY", and gives further series as a strategy does.
    std::vector<std::string> frameworks;
    std::vector<OwnFunction> functions;
    /// For those two. It is not stored, for the same reason as a function's file.
    PythonSurvey python;

    /// For one point, over all its rounds.
    double budgetNs = 10e9;
    /// Six is the least number of rounds that gives a 95% interval for any distribution; nine tolerate an outlier.
    int rounds = 6;
    int maxRounds = 9;
    /// An interval is tight when half its width is at most this share of the median.
    double precision = 0.05;
    std::int64_t memoryCapBytes = defaultMemoryCapBytes();
    bool checksOutputs = true;
    bool isPlacementStrict = false;
    /// For each point; 0 keeps no timeline.
    int timelineEvents = 10'000;
    /// Changes no figure, and so is not stored.
    bool logsPlacement = false;
};

JsonObject describeSettings(const RunSettings& settings);
/// The reverse. What is missing keeps its default. Throws InputError for a value that no flag could give.
RunSettings parseSettings(const JsonObject& described);

/// Two sessions that took turns in one run have the same text under this key of their settings.
inline constexpr std::string_view kInterleavedKey = "interleaved";

inline constexpr int kMostThreads = 1024;
inline constexpr int kMostRounds = 1000;
inline constexpr int kMostTimelineEvents = 10'000'000;

} // namespace opscope

#pragma once

#include "engine/execute/executable.h"
#include "engine/frameworks/python_process.h"
#include "engine/workload/workload.h"

namespace opscope {

/// Users' own functions make up the series "python/NAME".
inline constexpr std::string_view kOwnFunctions = "python";
/// TensorFlow with its log of placements on, and so unfit for timing.
inline constexpr std::string_view kLoggingTensorFlow = "tensorflow_log";

/// What a framework fixes as it starts.
struct HostSettings {
    std::string python;
    /// The name of a framework, or one of the two above.
    std::string framework;
    std::string device = "cpu";
    int threads = 1;
    /// For kOwnFunctions.
    std::string file;

    auto operator<=>(const HostSettings&) const = default;
};

/// The outputs of a script, and the memory that they lie in.
struct ScriptOutputs {
    std::vector<OutputView> views;
    std::vector<std::string> storage;
};

struct TimedBatches {
    std::vector<double> batchesNs;
    double processorNs = 0;
    double pageFaults = 0;
};

/// A Python that has imported one framework, and runs one script at a time. Everything throws as PythonProcess does.
class ScriptHost {
public:
    explicit ScriptHost(const HostSettings& settings);

    /// False once Python has ended, or been stopped.
    bool isUsable() { return !m_python.process().hasEnded(); }
    /// Keeps threads that spin or compile from disturbing what is measured next.
    void setPaused(bool isPaused) { m_python.process().setPaused(isPaused); }

    /// Both call `setup`. With `startsOnHost`, each call copies its inputs to a GPU and its outputs back.
    void loadScript(const std::string& script, bool startsOnHost, double limitNs);
    void loadOwnFunction(const Params& params, double limitNs);
    void unload();

    /// Every call is timed by Python, up to the completion of its result.
    double firstCallNs(double limitNs);
    TimedBatches time(std::int64_t calls, std::int64_t samples, double limitNs);

    /// Of the first call, before any other.
    ScriptOutputs outputs(const Program& program);
    /// For kLoggingTensorFlow: makes a first call, and gives the devices of its ops.
    std::vector<OpTotal> placement(double limitNs);

private:
    PythonProcess m_python;
    int m_scripts = 0;
};

} // namespace opscope

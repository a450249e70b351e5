#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

struct Program;

enum class Framework : std::uint8_t { TensorFlow, Jax, Torch, NumPy, PipeFunc };

struct FrameworkInfo {
    Framework framework{};
    /// As on the command line, and as Python imports it.
    std::string_view name;
    std::string_view title;
    /// What `pip install` takes.
    std::string_view package;
    bool usesCuda = false;
};

/// In the order of the enum.
std::span<const FrameworkInfo> frameworks();
const FrameworkInfo& infoOf(Framework framework);

/// What a workload is mostly about. Where it has several of these, the last one counts.
enum class Pattern : std::uint8_t { Plain, Calls, Scan, While, Maps, Sweeps, ChosenExecutors, Streams };

Pattern patternOf(const Program& program);

enum class MapForm : std::uint8_t {
    PythonLoop,
    /// tf.map_fn, lax.map.
    Sequential,
    /// tf.vectorized_map, vmap.
    Vectorized,
    /// Opscope's own batching rules, written out.
    WholeArrays,
    /// Pipeline.map.
    MappedPipeline,
    /// Pipeline.run, which takes no maps.
    CalledPipeline,
};

/// What the framework does with the script's `run` before it runs it.
enum class Staging : std::uint8_t {
    None,
    /// tf.function, with TensorFlow's own loops and branches.
    Graph,
    /// tf.function, with Python's.
    AutoGraph,
    /// XLA, through tf.function or jax.jit.
    Xla,
    TorchCompile,
};

/// One way of writing a workload in one framework.
struct Way {
    Framework framework{};
    std::string_view name;
    std::string_view summary;
    MapForm maps = MapForm::PythonLoop;
    Staging staging = Staging::None;
    /// The workloads for which it is measured unless it is asked for by name.
    std::vector<Pattern> suits;
    /// Among those that suit a workload, the one to show first.
    bool isUsual = false;
    /// As the attributes of mapspec. Empty for those of each node.
    std::string_view executor;
    std::string_view storage;

    /// "tensorflow/map_fn".
    std::string series() const;
};

/// Framework by framework, and within each from the plainest to the most staged.
std::span<const Way> allWays();
/// Null if the series is no framework's.
const Way* findWay(std::string_view series);

/// Gives back "FRAMEWORK" or "FRAMEWORK/WAY". Throws InputError if there is no such thing.
std::string checkFrameworkChoice(std::string_view choice);
/// The way that a choice names, or those of its framework that suit the pattern. Never empty. Throws InputError.
std::vector<const Way*> waysOf(std::string_view choice, Pattern pattern);

} // namespace opscope

#include "engine/frameworks/ways.h"

#include "engine/check/program.h"
#include "engine/errors.h"
#include "engine/sweeps/sweep_detail.h"
#include "engine/workload/source_text.h"
#include "engine/workload/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace opscope {
namespace {

using enum Pattern;

constexpr std::array kFrameworks{
    FrameworkInfo{Framework::TensorFlow, "tensorflow", "TensorFlow", "tensorflow", true},
    FrameworkInfo{Framework::Jax, "jax", "JAX", "jax", true},
    FrameworkInfo{Framework::Torch, "torch", "PyTorch", "torch", true},
    FrameworkInfo{Framework::NumPy, "numpy", "NumPy", "numpy"},
    FrameworkInfo{Framework::PipeFunc, "pipefunc", "pipefunc", "pipefunc"},
};

constexpr bool kUsual = true;

std::vector<Way> makeWays() {
    using enum Framework;
    using enum MapForm;
    // A framework has a way for every pattern, so that it can say why it cannot express a workload.
    const std::vector all{Plain, Calls, Scan, While, Maps, Sweeps, ChosenExecutors, Streams};
    const std::vector withoutMaps{Plain, Calls, Scan, While};
    const std::vector tensors{Plain, Calls, Scan, While, Maps};
    const auto pipeline = [](std::string_view name, std::string_view summary, std::vector<Pattern> suits,
                             std::string_view executor, std::string_view storage) {
        return Way{PipeFunc, name, summary, MappedPipeline, Staging::None, std::move(suits), false, executor, storage};
    };
    // clang-format off
    return {
        {TensorFlow, "for_loop", "a Python loop over eager ops", PythonLoop, Staging::None, {Maps, Sweeps, ChosenExecutors}},
        {TensorFlow, "map_fn_eager", "tf.map_fn, run eagerly", Sequential, Staging::None, {Maps}},
        {TensorFlow, "map_fn", "tf.map_fn in tf.function", Sequential, Staging::Graph, {Maps}, kUsual},
        {TensorFlow, "vectorized_map", "tf.vectorized_map in tf.function", Vectorized, Staging::Graph, {Maps}},
        {TensorFlow, "eager", "eager ops and Python's loops", PythonLoop, Staging::None, withoutMaps},
        {TensorFlow, "autograph", "Python's loops in tf.function", Sequential, Staging::AutoGraph, withoutMaps, kUsual},
        {TensorFlow, "while_loop", "tf.while_loop in tf.function", Sequential, Staging::Graph, {Scan, While}, kUsual},
        {TensorFlow, "xla", "tf.function with jit_compile", Vectorized, Staging::Xla, tensors},
        {TensorFlow, "data_loop", "tf.data, read by a Python loop", PythonLoop, Staging::None, {Streams}},
        {TensorFlow, "data", "tf.data, read inside tf.function", Sequential, Staging::Graph, {Streams}, kUsual},

        {Jax, "for_loop", "a Python loop over eager ops", PythonLoop, Staging::None, all},
        {Jax, "lax_map", "lax.map under jit", Sequential, Staging::Xla, {Maps}},
        {Jax, "vmap", "vmap, without jit", Vectorized, Staging::None, {Maps}},
        {Jax, "jit_vmap", "jit of vmap", Vectorized, Staging::Xla, {Maps}, kUsual},
        {Jax, "while_loop", "lax.while_loop under jit", Sequential, Staging::Xla, {While}, kUsual},
        {Jax, "scan", "lax.scan under jit", Sequential, Staging::Xla, {Scan}, kUsual},
        {Jax, "jit", "jit", Vectorized, Staging::Xla, {Plain, Calls}, kUsual},

        {Torch, "for_loop", "a Python loop over eager ops", PythonLoop, Staging::None, all},
        {Torch, "vmap", "torch.vmap", Vectorized, Staging::None, {Maps}, kUsual},
        {Torch, "compile", "torch.compile, with torch.vmap for maps", Vectorized, Staging::TorchCompile, tensors},

        {NumPy, "for_loop", "a Python loop", PythonLoop, Staging::None, all},
        {NumPy, "vectorized", "ops on whole arrays", WholeArrays, Staging::None, {Maps, Sweeps}, kUsual},

        pipeline("serial", "Pipeline.map, serial and in memory", {Plain, Scan, While, Maps, Sweeps, Streams}, "serial", "memory"),
        pipeline("threads", "Pipeline.map on threads, in memory", {Maps, Sweeps}, "threads", "memory"),
        pipeline("processes", "Pipeline.map on processes, in memory", {Maps, Sweeps}, "processes", "memory"),
        pipeline("serial_disk", "Pipeline.map, serial and on disk", {Sweeps}, "serial", "disk"),
        pipeline("threads_disk", "Pipeline.map on threads, on disk", {Sweeps}, "threads", "disk"),
        pipeline("processes_disk", "Pipeline.map on processes, on disk", {Sweeps}, "processes", "disk"),
        pipeline("map", "Pipeline.map, with each node's executor and storage", {ChosenExecutors}, "", ""),
        {PipeFunc, "run", "Pipeline.run", CalledPipeline, Staging::None, {Calls}},
    };
    // clang-format on
}

Pattern patternOf(const Node& node) {
    switch (node.op) {
    case OpCode::Call:
        return Calls;
    case OpCode::Scan:
        return Scan;
    case OpCode::While:
        return While;
    case OpCode::Map:
        return Maps;
    case OpCode::MapSpec: {
        const auto& sweep = node.detailAs<SweepDetail>();
        return sweep.executor == Executor::Serial && sweep.storage == Storage::Memory ? Sweeps : ChosenExecutors;
    }
    case OpCode::DataCollect:
    case OpCode::DataReduce:
        return Streams;
    default:
        return Plain;
    }
}

Framework frameworkNamed(std::string_view name) {
    std::vector<std::string_view> names;
    for (const FrameworkInfo& info : kFrameworks) {
        if (info.name == name) {
            return info.framework;
        }
        names.push_back(info.name);
    }
    throw InputError(fmt::format("there is no framework {}; there are {}{}", quoteForMessage(name),
                                 fmt::join(names, ", "), didYouMean(name, names)));
}

} // namespace

std::span<const FrameworkInfo> frameworks() {
    return kFrameworks;
}

const FrameworkInfo& infoOf(Framework framework) {
    return kFrameworks.at(static_cast<std::size_t>(framework));
}

Pattern patternOf(const Program& program) {
    Pattern pattern = Plain;
    forEachNode(program.graph.root, [&](const Node& node) { pattern = std::max(pattern, patternOf(node)); });
    return pattern;
}

std::string Way::series() const {
    return fmt::format("{}/{}", infoOf(framework).name, name);
}

std::span<const Way> allWays() {
    static const std::vector<Way> kWays = makeWays();
    return kWays;
}

const Way* findWay(std::string_view series) {
    const auto found = std::ranges::find(allWays(), series, &Way::series);
    return found == allWays().end() ? nullptr : &*found;
}

std::string checkFrameworkChoice(std::string_view choice) {
    const std::size_t slash = choice.find('/');
    const Framework framework = frameworkNamed(choice.substr(0, slash));
    if (slash != std::string_view::npos && findWay(choice) == nullptr) {
        std::vector<std::string_view> names;
        for (const Way& way : allWays()) {
            if (way.framework == framework) {
                names.push_back(way.name);
            }
        }
        const std::string_view name = choice.substr(slash + 1);
        throw InputError(fmt::format("{} has no way {}; it has {}{}", infoOf(framework).name, quoteForMessage(name),
                                     fmt::join(names, ", "), didYouMean(name, names)));
    }
    return std::string(choice);
}

std::vector<const Way*> waysOf(std::string_view choice, Pattern pattern) {
    if (const Way* named = findWay(checkFrameworkChoice(choice))) {
        return {named};
    }
    std::vector<const Way*> ways;
    for (const Way& way : allWays()) {
        if (infoOf(way.framework).name == choice && std::ranges::count(way.suits, pattern) > 0) {
            ways.push_back(&way);
        }
    }
    return ways;
}

} // namespace opscope

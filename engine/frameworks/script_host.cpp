#include "engine/frameworks/script_host.h"

#include "engine/check/program.h"
#include "engine/platform/files.h"

#include <fmt/core.h>

namespace opscope {
namespace {

/// For what does not depend on the script's speed. An import from a cold network drive can take minutes.
constexpr double kLongestChoreNs = 300e9;

std::vector<std::string> argumentsFor(const HostSettings& settings) {
    std::vector<std::string> arguments{settings.framework, settings.device, std::to_string(settings.threads)};
    if (!settings.file.empty()) {
        arguments.push_back(settings.file);
    }
    return arguments;
}

std::vector<std::int64_t> integersIn(const JsonObject& reply, std::string_view key) {
    std::vector<std::int64_t> integers;
    for (const JsonValue& entry : fieldOf<JsonList>(reply, key)) {
        integers.push_back(std::get<std::int64_t>(entry));
    }
    return integers;
}

OutputView viewOf(const JsonObject& described, const std::string& bytes) {
    const auto& name = fieldOf<std::string>(described, "dtype");
    const std::optional<DType> dtype = findDType(name);
    if (!dtype) {
        throw RunError(fmt::format("the script gave an output of the dtype {}", name));
    }
    OutputView view{{*dtype}, bytes.data(), integersIn(described, "row_lengths")};
    for (const std::int64_t size : integersIn(described, "shape")) {
        view.type.shape.append(Dim{size});
    }
    if (view.type.bytes() != std::ssize(bytes)) {
        throw RunError("the script's output could not be written in full");
    }
    return view;
}

OutputView withoutRows(TensorType type) {
    for (int axis = 0; axis < type.rank(); ++axis) {
        type.shape[axis] = Dim{axis > 0 && type.shape[axis].isKnown() ? type.shape.size(axis) : 0};
    }
    return {type};
}

} // namespace

ScriptHost::ScriptHost(const HostSettings& settings)
    : m_python(settings.python, "opscope_harness.py", argumentsFor(settings)) {
    m_python.receive(kLongestChoreNs);
}

void ScriptHost::loadScript(const std::string& script, bool startsOnHost, double limitNs) {
    const std::string name = fmt::format("script{}", ++m_scripts);
    if (const std::error_code error = writeNewFile(m_python.folder() / (name + ".py"), script)) {
        throw RunError("cannot write the script: " + error.message());
    }
    m_python.ask({{"do", "load"}, {"script", name}, {"params", JsonObject()}, {"from_host", startsOnHost}}, limitNs);
}

void ScriptHost::loadOwnFunction(const Params& params, double limitNs) {
    m_python.ask({{"do", "load"}, {"script", ""}, {"params", params}, {"from_host", false}}, limitNs);
}

void ScriptHost::unload() {
    m_python.ask({{"do", "unload"}}, kLongestChoreNs);
}

double ScriptHost::firstCallNs(double limitNs) {
    return static_cast<double>(fieldOf<std::int64_t>(m_python.ask({{"do", "first_call"}}, limitNs), "ns"));
}

TimedBatches ScriptHost::time(std::int64_t calls, std::int64_t samples, double limitNs) {
    const JsonObject reply = m_python.ask({{"do", "time"}, {"calls", calls}, {"samples", samples}}, limitNs);
    const std::vector<std::int64_t> batches = integersIn(reply, "batches_ns");
    return {{batches.begin(), batches.end()},
            static_cast<double>(fieldOf<std::int64_t>(reply, "processor_ns")),
            static_cast<double>(fieldOf<std::int64_t>(reply, "page_faults"))};
}

ScriptOutputs ScriptHost::outputs(const Program& program) {
    const ValueIds& values = program.graph.root.outputs;
    const JsonObject reply = m_python.ask({{"do", "outputs"}, {"count", std::ssize(values)}}, kLongestChoreNs);
    const auto& described = fieldOf<JsonList>(reply, "outputs");
    ScriptOutputs outputs{.storage = std::vector<std::string>(described.size())};
    for (std::size_t index = 0; index < described.size(); ++index) {
        if (const auto* fields = described[index].as<JsonObject>()) {
            const std::filesystem::path file = m_python.folder() / fmt::format("output{}", index);
            outputs.storage[index] = readFile(file);
            std::filesystem::remove(file);
            outputs.views.push_back(viewOf(*fields, outputs.storage[index]));
        } else {
            outputs.views.push_back(withoutRows(program.graph.values.type(values.at(index))));
        }
    }
    return outputs;
}

std::vector<OpTotal> ScriptHost::placement(double limitNs) {
    const JsonObject reply = m_python.ask({{"do", "placement"}}, limitNs);
    std::vector<OpTotal> rows;
    for (const JsonValue& entry : fieldOf<JsonList>(reply, "ops")) {
        const auto& row = std::get<JsonObject>(entry);
        const std::int64_t nodes = fieldOf<std::int64_t>(row, "nodes");
        rows.push_back({.op = fieldOf<std::string>(row, "op"),
                        .kind = SpanKind::Kernel,
                        .device = fieldOf<std::string>(row, "device"),
                        .reason = nodes == 0 ? "TensorFlow ran it eagerly"
                                             : fmt::format("TensorFlow placed {} such node{} in a graph, and does not "
                                                           "say how often one runs",
                                                           nodes, nodes == 1 ? "" : "s"),
                        .calls = fieldOf<std::int64_t>(row, "runs"),
                        .isTimed = false});
    }
    return rows;
}

} // namespace opscope

#include "engine/frameworks/script.h"

#include "engine/devices/host_device.h"
#include "engine/errors.h"
#include "engine/frameworks/emit/script_writer.h"
#include "engine/passes/passes.h"
#include "engine/workload/workload.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

using namespace emit;

void requireDevice(const FrameworkInfo& framework, const std::string& device) {
    constexpr std::string_view kCuda = "cuda:";
    const bool isCuda = device.starts_with(kCuda) && device.size() > kCuda.size() &&
                        device.find_first_not_of("0123456789", kCuda.size()) == std::string::npos;
    if (device != kHostDeviceName && !(framework.usesCuda && isCuda)) {
        throw Unavailable(fmt::format("{} does not run on {}", framework.title, device));
    }
}

/// A pass numbers its values anew, and does not see the sources.
void renumberSources(Program& program, const ValueTable& before) {
    std::map<ValueId, ValueId> numbers;
    for (Node& node : program.sources.nodes) {
        for (ValueId& input : node.inputs) {
            input = numbers.at(input);
        }
        node.outputs = {numbers[node.outputs[0]] = program.graph.values.add(before[node.outputs[0]])};
    }
    for (ValueId& output : program.sources.outputs) {
        output = numbers.at(output);
    }
}

/// NumPy has neither an index notation nor vmap, so Opscope's passes stand in for them.
void rewriteForNumPy(Program& program, const Way& way) {
    const std::size_t drawnSites = program.sites.size();
    if (way.maps == MapForm::WholeArrays) {
        program.graph = inlineCalls(program.graph, program.sites);
    }
    program.graph = sweepsToMaps(program.graph, program.sites);
    if (way.maps != MapForm::WholeArrays) {
        return;
    }
    program.graph = vectorizeMaps(program.graph, program.sites);
    forEachNode(program.graph.root, [&](const Node& node) {
        const Site& site = program.sites[node.site];
        if (node.op == OpCode::Map && static_cast<std::size_t>(node.site) < drawnSites && !site.reason.empty()) {
            throw Unavailable(site.node, site.reason);
        }
    });
}

/// Literals that index do not count, as they stay Python's numbers.
bool has64BitTensors(const Program& program) {
    bool found = false;
    for (const Block* block : {&program.sources, &program.graph.root}) {
        forEachNode(*block, [&](const Node& node) {
            const bool isIndex =
                node.op == OpCode::Const && program.sites[node.site].op != "const" &&
                program.graph.values.type(node.outputs[0]).rank() == 0 &&
                std::ranges::count(std::array{"arange", "gather", "slice", "update"}, program.sites[node.site].op) > 0;
            for (const ValueId output : node.outputs) {
                const DType dtype = program.graph.values.type(output).dtype;
                found = found || dtype == DType::Float64 || (dtype == DType::Int64 && !isIndex);
            }
        });
    }
    return found;
}

std::string docstringOf(const Workload& workload, const Way& way) {
    std::vector<std::string> values;
    for (const auto& [name, value] : workload.params) {
        values.push_back(name + " = " + toJson(value));
    }
    std::string text = escaped(fmt::format("{} in {}: {}.", workload.name.empty() ? "A workload" : workload.name,
                                           infoOf(way.framework).title, way.summary));
    if (!values.empty()) {
        text += "\n\n" + escaped(fmt::format("At {}.", fmt::join(values, ", "))) + "\n";
    }
    return R"(""")" + text + R"(""")";
}

std::string decoratorOf(const Way& way) {
    switch (way.staging) {
    case Staging::None:
        return "";
    case Staging::Xla:
        return way.framework == Framework::Jax ? "@jax.jit" : "@tf.function(jit_compile=True)";
    case Staging::TorchCompile:
        return "@torch.compile";
    default:
        return "@tf.function";
    }
}

Function writeSetUp(ScriptWriter& writer, const Program& program) {
    Context context = writer.context();
    context.staging = Staging::None;
    return writer.function("setup", context, [&](Names& /*parameters*/) {
        writer.nodes(program.sources.nodes);
        return tupleOf(writer.tensors(program.sources.outputs));
    });
}

Function writeRun(ScriptWriter& writer, const Program& program, const Way& way) {
    const Block& root = program.graph.root;
    return writer.function("run", writer.context(), [&](Names& parameters) {
        for (std::size_t index = 0; index < root.args.size(); ++index) {
            const auto source =
                std::ranges::find(program.sources.nodes, ValueIds{program.sources.outputs[index]}, &Node::outputs);
            parameters.push_back(writer.bindName(root.args[index], writer.idOf(*source)));
        }
        if (way.framework == Framework::PipeFunc) {
            writePipelines(writer, root);
        } else {
            writer.nodes(root.nodes);
        }
        return oneOrTuple(writer.tensors(root.outputs));
    });
}

} // namespace

std::string writeScript(const Program& program, const Way& way, const ScriptTarget& target) {
    requireDevice(infoOf(way.framework), target.device);
    Program written = program;
    if (way.framework == Framework::NumPy) {
        rewriteForNumPy(written, way);
        renumberSources(written, program.graph.values);
    }
    ScriptWriter writer(written, way, target);
    if (way.framework == Framework::Jax && has64BitTensors(written)) {
        writer.module().addStatement({R"(jax.config.update("jax_enable_x64", True))"});
    }
    const Function setUp = writeSetUp(writer, written);
    const Function run = writeRun(writer, written, way);
    writer.module().addDefinition(definitionOf("setup", setUp));
    writer.module().addDefinition(definitionOf("run", run, decoratorOf(way)));
    writer.module().addDefinition({R"(if __name__ == "__main__":)", "    print(run(*setup()))"});
    return writer.module().text(docstringOf(*written.workload, way));
}

ChosenScript chooseScript(const Program& program, std::string_view choice, const ScriptTarget& target) {
    std::vector<const Way*> ways = waysOf(choice, patternOf(program));
    const auto usual = std::ranges::find(ways.rbegin(), ways.rend(), true, &Way::isUsual);
    if (usual != ways.rend()) {
        std::rotate(ways.begin(), usual.base() - 1, usual.base());
    }
    for (const Way* way : std::span(ways).first(ways.size() - 1)) {
        try {
            return {way, writeScript(program, *way, target)};
        } catch (const Unavailable&) {
            continue;
        }
    }
    return {ways.back(), writeScript(program, *ways.back(), target)};
}

CodeListing listingOf(const Way& way, std::string script) {
    return {.name = "script",
            .title = way.series(),
            .summary = fmt::format("{}: {}.", infoOf(way.framework).title, way.summary),
            .language = CodeLanguage::Python,
            .text = std::move(script)};
}

} // namespace opscope

#include "tests/edit/results.h"

#include "engine/check/lower.h"
#include "engine/edit/captions.h"
#include "engine/edit/layout.h"
#include "engine/edit/value_text.h"
#include "engine/errors.h"
#include "engine/execute/executable.h"
#include "engine/workload/workload_file.h"

namespace opscope::test {
namespace {

template <class Read>
auto afterOneCall(const Workload& workload, const Read& read) {
    const ExecutionOptions options{.strategy = Strategy::Eager};
    const std::shared_ptr<const Program> program = lower(workload, workload.params);
    Executable executable(program, makeInputs(*program, options.memoryCapBytes), options);
    executable.call();
    return read(executable.outputs());
}

std::string joined(const std::vector<std::string>& names) {
    return listText(JsonList(names.begin(), names.end()));
}

} // namespace

std::string resultsOf(const Workload& workload) {
    try {
        return afterOneCall(workload, [](const std::vector<OutputView>& outputs) {
            std::string text;
            for (const OutputView& output : outputs) {
                text += describe(output.type);
                text.append(static_cast<const char*>(output.data), static_cast<std::size_t>(output.type.bytes()));
            }
            return text;
        });
    } catch (const Error& error) {
        return std::string("error: ") + error.what();
    }
}

std::vector<float> floatsOf(const Workload& workload) {
    return afterOneCall(workload, [](const std::vector<OutputView>& outputs) {
        const auto* first = static_cast<const float*>(outputs.front().data);
        return std::vector(first, first + outputs.front().type.shape.count());
    });
}

std::string outlineOf(const DrawnGraph& graph) {
    std::string text = graph.args.empty() ? "" : joined(graph.args) + ": ";
    for (const DrawnNode& node : graph.nodes) {
        text += node.id + " = " + (node.op == "const" ? "const" : nodeText(node));
        for (const DrawnGraph& body : node.bodies) {
            text += " {" + outlineOf(body) + "}";
        }
        text += "; ";
    }
    return text + "-> " + joined(graph.outputs);
}

const std::map<std::string, Workload>& soundCases() {
    static const std::map<std::string, Workload> s_cases = [] {
        std::map<std::string, Workload> cases;
        for (const auto& entry : std::filesystem::recursive_directory_iterator("tests/cases")) {
            if (entry.path().extension() == ".json" && entry.path().parent_path().filename() != "errors") {
                Workload workload = loadWorkload(entry.path());
                placeNodes(workload);
                if (!resultsOf(workload).starts_with("error")) {
                    cases[entry.path()] = workload;
                }
            }
        }
        return cases;
    }();
    return s_cases;
}

std::vector<std::string> pathsIn(const DrawnGraph& graph, const std::string& graphPath) {
    std::vector<std::string> paths;
    for (const DrawnNode& node : graph.nodes) {
        paths.push_back(nodePath(graphPath, node.id));
        for (const DrawnGraph& body : node.bodies) {
            std::ranges::move(pathsIn(body, bodyPath(nodePath(graphPath, node.id), body.role)),
                              std::back_inserter(paths));
        }
    }
    return paths;
}

} // namespace opscope::test

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>

#include <cmath>

namespace opscope {
namespace {

using Parts = std::vector<std::string>;

std::string indent(std::size_t level) {
    std::string spaces(2 * level, ' ');
    return spaces;
}

std::string join(const Parts& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        text.append(&part == parts.data() ? "" : separator).append(part);
    }
    return text;
}

/// One part a line, between brackets whose own line is indented to `level`.
std::string block(char open, const Parts& parts, char close, std::size_t level) {
    if (parts.empty()) {
        return {open, close};
    }
    const std::string margin = indent(level + 1);
    return fmt::format("{}\n{}{}\n{}{}", open, margin, join(parts, ",\n" + margin), indent(level), close);
}

std::string member(const std::string& key, const JsonValue& value) {
    return toJson(key) + ": " + toJson(value);
}

void addMembers(Parts& parts, const JsonObject& object) {
    for (const auto& [key, value] : object) {
        parts.push_back(member(key, value));
    }
}

JsonValue coordinate(double value) {
    constexpr double kLargestWhole = 1e15;
    if (std::abs(value) < kLargestWhole && value == std::trunc(value)) {
        return static_cast<std::int64_t>(value);
    }
    return value;
}

std::string formatNode(const DrawnNode& node, std::size_t level);

/// The object for a graph, after the members that are already in `parts`.
std::string formatGraph(const DrawnGraph& graph, Parts parts, std::size_t level) {
    addMembers(parts, graph.extensions);
    if (!graph.args.empty()) {
        parts.push_back(member("args", JsonList(graph.args.begin(), graph.args.end())));
    }
    Parts nodes;
    for (const DrawnNode& node : graph.nodes) {
        nodes.push_back(formatNode(node, level + 2));
    }
    parts.push_back("\"nodes\": " + block('[', nodes, ']', level + 1));
    parts.push_back(member("outputs", JsonList(graph.outputs.begin(), graph.outputs.end())));
    return block('{', parts, '}', level);
}

std::string formatNode(const DrawnNode& node, std::size_t level) {
    Parts parts{member("id", node.id), member("op", node.op)};
    if (!node.inputs.empty()) {
        parts.push_back(member("inputs", node.inputs));
    }
    addMembers(parts, node.attributes);
    if (!node.label.empty()) {
        parts.push_back(member("label", node.label));
    }
    if (node.pos && std::isfinite(node.pos->x) && std::isfinite(node.pos->y)) {
        parts.push_back(member("pos", JsonList{coordinate(node.pos->x), coordinate(node.pos->y)}));
    }
    for (const DrawnGraph& body : node.bodies) {
        parts.push_back(toJson(body.role) + ": " + formatGraph(body, {}, level));
    }
    return fmt::format("{{{}}}", join(parts, ", "));
}

} // namespace

std::string formatWorkload(const Workload& workload) {
    Parts parts{member("format", std::int64_t{kWorkloadFormat})};
    if (!workload.name.empty()) {
        parts.push_back(member("name", workload.name));
    }
    if (!workload.notes.empty()) {
        parts.push_back(member("notes", workload.notes));
    }
    if (!workload.params.empty()) {
        parts.push_back(member("params", workload.params));
    }
    if (!workload.sweep.empty()) {
        JsonObject axes;
        for (const SweepAxis& axis : workload.sweep) {
            axes.emplace_back(axis.param, axis.values);
        }
        parts.push_back(member("sweep", axes));
    }
    return formatGraph(workload.graph, std::move(parts), 0) + "\n";
}

void saveWorkload(const Workload& workload, const std::filesystem::path& path) {
    Workload moved = workload;
    if (!moved.folder.empty()) {
        moveToFolder(moved, folderOfFile(path));
    }
    const std::string text = formatWorkload(moved);
    try {
        parseWorkload(text);
    } catch (const InputError& error) {
        throw InputError(error.node(), "not saved, because the file could not be opened again: " + error.problem());
    }
    writeFileAtomically(path, text);
}

} // namespace opscope

#include "engine/edit/clipboard.h"

#include "engine/edit/edits.h"
#include "engine/edit/layout.h"
#include "engine/edit/paths.h"
#include "engine/edit/siblings.h"
#include "engine/errors.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/source_text.h"

#include <algorithm>

namespace opscope {
namespace {

void collectWords(std::string_view text, NameSet& words) {
    while (!text.empty()) {
        const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, isNamePart) - text.begin());
        words.emplace(text.substr(0, length));
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
}

/// Any attribute can hold a formula over parameters.
void collectWords(const DrawnGraph& graph, NameSet& words) {
    for (const DrawnNode& node : graph.nodes) {
        for (const auto& [key, value] : node.attributes) {
            collectWords(toJson(value), words);
        }
        for (const DrawnGraph& body : node.bodies) {
            collectWords(body, words);
        }
    }
}

/// "z" for "z2", so that copies count on.
std::string_view stemOf(std::string_view id) {
    return id.substr(0, id.find_last_not_of("0123456789") + 1);
}

} // namespace

Workload copyNodes(const Workload& workload, const std::vector<std::string>& paths) {
    const Siblings nodes = siblingsAt(workload, paths);
    DrawnGraph graph = *findGraph(workload, nodes.graph);
    Workload copied{.graph = extractNodes(graph, nodes.ids), .folder = workload.folder};
    NameSet words;
    collectWords(copied.graph, words);
    for (const Reference& reference : freeReferences(copied.graph)) {
        words.insert(reference.name);
    }
    for (const auto& [name, value] : workload.params) {
        if (words.contains(name) && !nodes.ids.contains(name)) {
            copied.params.emplace_back(name, value);
        }
    }
    return copied;
}

std::vector<std::string> pasteNodes(Workload& workload, const std::string& graphPath, Workload copied,
                                    std::optional<Position> corner) {
    if (copied.graph.nodes.empty()) {
        throw InputError("there are no nodes to paste");
    }
    if (baseFolder(copied) != baseFolder(workload)) {
        moveToFolder(copied, baseFolder(workload));
    }
    placeNodes(copied);
    // A name that is only read is free: pasting what was cut brings the wires of formulas back.
    NameSet defined = namesDefinedWithin(workload.graph);
    for (const auto& [name, value] : workload.params) {
        defined.insert(name);
    }
    NameSet taken = namesInUse(workload);
    taken.merge(namesInUse(copied));
    for (const std::string& id : namesDefinedBy(copied.graph)) {
        if (defined.contains(id)) {
            renameInGraph(copied, "", id, takeFreshName(taken, isValidName(id) ? stemOf(id) : "node"));
        }
    }
    const bool wasBlank = workload.graph.nodes.empty();
    const Siblings pasted{graphPath, namesDefinedBy(copied.graph)};
    std::ranges::move(copied.graph.nodes, std::back_inserter(graphAt(workload, graphPath).nodes));
    for (const auto& [name, value] : copied.params) {
        const JsonValue* own = findKey(workload.params, name);
        if (own != nullptr && wasBlank && *own != value) {
            setSweep(workload, name, {});
        }
        if ((own == nullptr || wasBlank) && findChild(workload.graph, name) == nullptr) {
            setKey(workload.params, name, value);
        }
    }
    settleNodes(workload, pasted, corner);
    return pasted.paths();
}

std::vector<std::string> duplicateNodes(Workload& workload, const std::vector<std::string>& paths) {
    const Siblings nodes = siblingsAt(workload, paths);
    const Box box = boxRound(workload, nodes);
    return pasteNodes(workload, nodes.graph, copyNodes(workload, paths), Position{box.x, box.bottom() + kRowGap});
}

} // namespace opscope

#include "engine/edit/siblings.h"

#include "engine/edit/paths.h"
#include "engine/errors.h"

#include <algorithm>

namespace opscope {

std::vector<std::string> Siblings::paths() const {
    std::vector<std::string> all(ids.size());
    std::ranges::transform(ids, all.begin(), [this](const std::string& id) { return nodePath(graph, id); });
    return all;
}

std::vector<std::string> outermost(const std::vector<std::string>& paths) {
    const NameSet all(paths.begin(), paths.end());
    std::vector<std::string> outer;
    std::ranges::copy_if(paths, std::back_inserter(outer), [&](const std::string& path) {
        std::string above = graphPathOf(path);
        while (!above.empty() && !all.contains(above)) {
            above = graphPathOf(above);
        }
        return above.empty();
    });
    return outer;
}

Siblings siblingsAt(const Workload& workload, const std::vector<std::string>& paths) {
    if (paths.empty()) {
        throw InputError("no node is selected");
    }
    const std::vector<std::string> outer = outermost(paths);
    Siblings siblings{.graph = graphPathOf(outer.front())};
    for (const std::string& path : outer) {
        const DrawnNode* node = findNode(workload, path);
        if (node == nullptr) {
            throw InputError("there is no node '" + path + "'");
        }
        if (graphPathOf(path) != siblings.graph) {
            throw InputError("the nodes lie in different bodies; select those of one");
        }
        siblings.ids.insert(node->id);
    }
    return siblings;
}

DrawnGraph extractNodes(DrawnGraph& graph, const NameSet& ids) {
    const auto isTaken = [&](const DrawnNode& node) { return ids.contains(node.id); };
    DrawnGraph taken;
    std::ranges::copy_if(graph.nodes, std::back_inserter(taken.nodes), isTaken);
    std::erase_if(graph.nodes, isTaken);
    return taken;
}

std::vector<Reference> referencesReadIn(const DrawnGraph& graph) {
    std::vector<Reference> references;
    NameSet seen;
    DrawnGraph copy = graph;
    rewriteNames(copy, [&](const NameUse& use) {
        if (!use.isInAttribute && seen.insert(referenceText(use.reference)).second) {
            references.push_back(use.reference);
        }
        return std::nullopt;
    });
    return references;
}

std::vector<Reference> freeReferences(const DrawnGraph& graph) {
    std::vector<Reference> references = referencesReadIn(graph);
    const NameSet own = namesDefinedBy(graph);
    std::erase_if(references, [&](const Reference& reference) { return own.contains(reference.name); });
    return references;
}

void redirect(DrawnGraph& graph, const Redirections& redirections, NameSet& taken) {
    Redirections standIns;
    rewriteNames(graph, [&](const NameUse& use) -> std::optional<std::string> {
        const auto found = redirections.find(referenceText(use.reference));
        if (found == redirections.end() || use.isInAttribute) {
            return std::nullopt;
        }
        if (const auto target = parseReference(found->second); target && !use.hidden->contains(target->name)) {
            return found->second;
        }
        if (use.isInFormula && !standIns.contains(found->first)) {
            standIns[found->first] = takeFreshName(taken, "input");
        }
        return use.isInFormula ? standIns[found->first] : std::string();
    });
}

bool isInCycle(const DrawnGraph& graph, const std::string& id) {
    const DrawnNode* node = findChild(graph, id);
    return node != nullptr && namesNeededFor(graph, namesReadBy(*node)).contains(id);
}

} // namespace opscope

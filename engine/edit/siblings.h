#pragma once

#include "engine/edit/names.h"

#include <map>

namespace opscope {

/// Some nodes of one graph, which an edit treats as a whole.
struct Siblings {
    std::string graph;
    NameSet ids;

    std::vector<std::string> paths() const;
};

/// Leaves out the nodes that lie inside others of the list.
std::vector<std::string> outermost(const std::vector<std::string>& paths);
/// Of the outermost nodes. Throws InputError if there are none, or if they lie in different graphs.
Siblings siblingsAt(const Workload& workload, const std::vector<std::string>& paths);

/// Takes the nodes out, as a graph of their own.
DrawnGraph extractNodes(DrawnGraph& graph, const NameSet& ids);
/// What the graph's nodes and outputs read from any scope but that of a body inside it, each once.
std::vector<Reference> referencesReadIn(const DrawnGraph& graph);
/// The part of that which the graph does not define.
std::vector<Reference> freeReferences(const DrawnGraph& graph);

/// From one referenceText() to another. Empty text unplugs.
using Redirections = std::map<std::string, std::string>;
/// A reader is also unplugged where a body round it hides the new name. A formula then gets a name out of `taken`.
void redirect(DrawnGraph& graph, const Redirections& redirections, NameSet& taken);

/// Whether a node waits for its own result.
bool isInCycle(const DrawnGraph& graph, const std::string& id);

} // namespace opscope

#pragma once

#include "engine/workload/workload.h"

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

using NameSet = std::set<std::string, std::less<>>;

/// One place that reads a name.
struct NameUse {
    Reference reference;
    bool isInFormula = false;
    /// The names of the bodies between that place and where the search began.
    const NameSet* hidden = nullptr;
    /// As in a `shape`. That takes a number, so it has no wire, and cannot be led to an arg.
    bool isInAttribute = false;
};

/// Gives the text to put in place of a reference, or nothing to leave it. Empty text unplugs an input or an output.
using NameRewriter = std::function<std::optional<std::string>(const NameUse&)>;

/// Visits whatever the graph's nodes and outputs read from that graph or from further out.
void rewriteNames(DrawnGraph& graph, const NameRewriter& rewriter);
/// The same for one node, with its bodies.
void rewriteNames(DrawnNode& node, const NameRewriter& rewriter);
/// Visits the references of the node's own formula.
void rewriteFormula(DrawnNode& node, const NameRewriter& rewriter);

/// The attribute that holds the node's formula: "text" for an expr, "test" for a while, "spec" for a mapspec, else
/// nothing.
std::string_view formulaKey(const DrawnNode& node);
std::string formulaOf(const DrawnNode& node);
/// What the formula reads from outside the node, each once. Nothing while it does not parse.
std::vector<Reference> formulaReferences(const DrawnNode& node);
/// The outer names that the body of a mapspec sees sliced.
std::vector<std::string> slicedNames(const DrawnNode& node);
/// What has a port on the left of a body: its args, and any sliced names.
std::vector<std::string> shownArgs(const DrawnNode& owner, const DrawnGraph& body);

/// Every name that the node and its bodies read from outside it.
NameSet namesReadBy(const DrawnNode& node);
/// These names, and all that the graph's nodes among them read, directly or through other nodes.
NameSet namesNeededFor(const DrawnGraph& graph, NameSet names);
/// The paths of the nodes that no output needs, and which therefore do not run.
NameSet unusedNodes(const Workload& workload);
/// The graph's args and ids.
NameSet namesDefinedBy(const DrawnGraph& graph);
/// With those of all bodies inside it.
NameSet namesDefinedWithin(const DrawnGraph& graph);
/// Every name that is defined or read anywhere, so that a name outside this set can neither hide nor capture one.
NameSet namesInUse(const Workload& workload);
/// Takes `stem`, or else `stem2`, `stem3` and so on, and adds it to `taken`.
std::string takeFreshName(NameSet& taken, std::string_view stem);

/// "y" or "y.1".
std::string referenceText(const Reference& reference);

} // namespace opscope

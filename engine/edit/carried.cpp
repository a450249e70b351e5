#include "engine/edit/carried.h"

#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/siblings.h"
#include "engine/edit/wires.h"
#include "engine/errors.h"

#include <algorithm>

namespace opscope {
namespace {

/// Nothing where a formula gives the number.
std::optional<std::size_t> countOf(const DrawnNode& node) {
    if (!isOp(node, OpCode::Scan)) {
        return isOp(node, OpCode::While) ? node.inputs.size() : carriedCount(node);
    }
    const JsonValue* carry = findKey(node.attributes, "carry");
    if (carry == nullptr) {
        return 1;
    }
    const auto* count = carry->as<std::int64_t>();
    return count == nullptr || *count < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(*count));
}

std::size_t firstInput(const DrawnNode& node) {
    return isOp(node, OpCode::DataReduce) ? 1 : 0;
}

std::size_t checkedCount(const DrawnNode& node) {
    if (!carriesValues(node)) {
        throw InputError("only a while, a scan and a data.reduce carry values");
    }
    const std::optional<std::size_t> count = countOf(node);
    if (!count || *count > node.bodies.front().args.size() || firstInput(node) + *count > node.inputs.size()) {
        throw InputError("its inputs, its args and its `carry` do not agree on the number of values; mend those first");
    }
    return *count;
}

template <class Entry>
auto place(std::vector<Entry>& list, std::size_t index) {
    return list.begin() + static_cast<std::ptrdiff_t>(index);
}

void setCount(DrawnNode& node, std::size_t count) {
    if (isOp(node, OpCode::Scan)) {
        setKey(node.attributes, "carry", static_cast<std::int64_t>(count));
    }
}

/// The readers of output `first` and of all later ones move by `step`.
Redirections renumbered(const DrawnNode& node, std::size_t first, int step) {
    Redirections redirections;
    for (auto output = static_cast<int>(first); output < std::ssize(node.bodies.front().outputs); ++output) {
        redirections[referenceText({node.id, output})] = referenceText({node.id, output + step});
    }
    return redirections;
}

} // namespace

bool carriesValues(const DrawnNode& node) {
    return node.bodies.size() == 1 &&
           (isOp(node, OpCode::While) || isOp(node, OpCode::Scan) || isOp(node, OpCode::DataReduce));
}

std::vector<std::string> carriedNames(const DrawnNode& node) {
    if (!carriesValues(node)) {
        return {};
    }
    std::vector<std::string> names = node.bodies.front().args;
    names.resize(std::min(names.size(), countOf(node).value_or(0)));
    return names;
}

void addCarriedValue(Workload& workload, std::string_view path) {
    NameSet taken = namesInUse(workload);
    DrawnNode& node = nodeAt(workload, path);
    const std::size_t index = checkedCount(node);
    const Redirections readers = renumbered(node, index, 1);
    const std::string name = takeFreshName(taken, "total");
    DrawnGraph& body = node.bodies.front();
    node.inputs.insert(place(node.inputs, firstInput(node) + index), 0.0);
    body.args.insert(place(body.args, index), name);
    body.outputs.resize(std::max(body.outputs.size(), index));
    body.outputs.insert(place(body.outputs, index), name);
    setCount(node, index + 1);
    redirect(graphAt(workload, graphPathOf(path)), readers, taken);
}

void removeCarriedValue(Workload& workload, std::string_view path, std::size_t index) {
    NameSet taken = namesInUse(workload);
    DrawnNode& node = nodeAt(workload, path);
    const std::size_t count = checkedCount(node);
    if (index >= count || count == 1) {
        throw InputError(index >= count ? "there is no such carried value" : "it has to carry one value at least");
    }
    Redirections readers = renumbered(node, index + 1, -1);
    readers[referenceText({node.id, static_cast<int>(index)})] = "";
    DrawnGraph& body = node.bodies.front();
    const std::string arg = body.args[index];
    node.inputs.erase(place(node.inputs, firstInput(node) + index));
    body.args.erase(place(body.args, index));
    if (index < body.outputs.size()) {
        body.outputs.erase(place(body.outputs, index));
    }
    setCount(node, count - 1);
    // With the arg gone, the body and the test would look further out for its name.
    DrawnGraph alone{.nodes = {node}};
    alone.nodes.front().inputs.clear();
    redirect(alone, {{arg, ""}}, taken);
    node.attributes = alone.nodes.front().attributes;
    node.bodies = alone.nodes.front().bodies;
    DrawnGraph& graph = graphAt(workload, graphPathOf(path));
    redirect(graph, readers, taken);
    dropUnpluggedOutputs(graph);
}

} // namespace opscope

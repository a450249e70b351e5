#include "engine/edit/rehome.h"

#include "engine/edit/carried.h"
#include "engine/edit/edits.h"
#include "engine/edit/layout.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/siblings.h"
#include "engine/edit/wires.h"
#include "engine/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace opscope {
namespace {

/// Whether each output of the body is an output of the node.
bool passesOutputs(const DrawnNode& owner) {
    return owner.bodies.size() == 1 && !takesElements(owner);
}

/// Whether each input has an arg, and nothing else hangs on their number.
bool hasPlainArgs(const DrawnNode& owner) {
    return (isOp(owner, OpCode::Map) || isOp(owner, OpCode::Call) || isOp(owner, OpCode::HostCall)) &&
           owner.bodies.size() == 1 && owner.inputs.size() == owner.bodies.front().args.size();
}

bool takesMoreOutputs(const DrawnNode& owner) {
    return passesOutputs(owner) && !isOp(owner, OpCode::While);
}

bool contains(const std::vector<Reference>& references, const Reference& reference) {
    return std::ranges::count(references, reference) > 0;
}

/// One step across the border of a body. While it lasts, the moved nodes and the owner lie outside the workload.
class Crossing {
public:
    Crossing(Workload& workload, const std::string& bodyPath)
        : m_workload(workload), m_bodyPath(bodyPath), m_ownerPath(ownerPathOf(workload, bodyPath)),
          m_outerPath(graphPathOf(m_ownerPath)), m_role(graphAt(workload, bodyPath).role),
          m_taken(namesInUse(workload)) {}

    Siblings inwards(const NameSet& ids) {
        renameWhatWouldHide(ids);
        m_moved = extractNodes(outer(), ids);
        lift();
        feedOwnerDirectly();
        const std::vector<std::size_t> freed = readBodyDirectly();
        serveOuterReaders(freed);
        std::ranges::move(m_moved.nodes, std::back_inserter(body().nodes));
        putBack();
        if (isInCycle(outer(), m_owner.id)) {
            throw InputError(fmt::format("inside '{0}', the nodes would make '{0}' wait for its own result; move the "
                                         "nodes between them too",
                                         m_owner.id));
        }
        return {m_bodyPath, ids};
    }

    Siblings outwards(const NameSet& oldIds) {
        const NameSet ids = renameWhatWouldClash(oldIds);
        lift();
        m_moved = extractNodes(body(), ids);
        const DrawnGraph asInside = m_moved;
        const NameSet lostArgs = readFromOutside();
        serveInnerReaders(asInside, lostArgs);
        dropUnreadArgs(lostArgs);
        std::ranges::move(m_moved.nodes, std::back_inserter(outer().nodes));
        putBack();
        if (isInCycle(outer(), m_owner.id)) {
            throw InputError(
                fmt::format("the nodes stand between others of '{}'; move those before or after them too", m_owner.id));
        }
        return {m_outerPath, ids};
    }

private:
    DrawnGraph& outer() { return graphAt(m_workload, m_outerPath); }
    DrawnGraph& body() { return *std::ranges::find(m_owner.bodies, m_role, &DrawnGraph::role); }
    std::string outputText(std::size_t index) const { return referenceText({m_owner.id, static_cast<int>(index)}); }

    void lift() {
        m_owner = nodeAt(m_workload, m_ownerPath);
        std::vector<DrawnNode>& nodes = outer().nodes;
        const auto place = nodes.erase(std::ranges::find(nodes, m_owner.id, &DrawnNode::id));
        m_ownerIndex = place - nodes.begin();
    }

    void putBack() {
        dropUnpluggedOutputs(body());
        dropUnpluggedOutputs(outer());
        std::vector<DrawnNode>& nodes = outer().nodes;
        nodes.insert(nodes.begin() + std::min(m_ownerIndex, std::ssize(nodes)), m_owner);
    }

    void renameWhatWouldHide(const NameSet& ids) {
        DrawnGraph copy = outer();
        const DrawnGraph moved = extractNodes(copy, ids);
        NameSet needed = namesDefinedWithin(moved);
        for (const Reference& reference : freeReferences(moved)) {
            needed.insert(reference.name);
        }
        for (const std::string& name : namesDefinedBy(graphAt(m_workload, m_bodyPath))) {
            if (needed.contains(name)) {
                renameInGraph(m_workload, m_bodyPath, name, takeFreshName(m_taken, name));
            }
        }
    }

    NameSet renameWhatWouldClash(const NameSet& ids) {
        NameSet used = namesDefinedBy(outer());
        for (const Reference& reference : referencesReadIn(outer())) {
            used.insert(reference.name);
        }
        NameSet renamed;
        for (const std::string& id : ids) {
            const bool clashes = used.contains(id) || findKey(m_workload.params, id) != nullptr;
            const std::string name = clashes ? takeFreshName(m_taken, id) : id;
            renameInGraph(m_workload, m_bodyPath, id, name);
            renamed.insert(name);
        }
        return renamed;
    }

    /// The first value from outside that a moved node comes from.
    std::optional<Reference> sourceOf(const Reference& reference, NameSet& visited) const {
        const DrawnNode* node = findChild(m_moved, reference.name);
        if (node == nullptr) {
            return findKey(m_workload.params, reference.name) == nullptr ? std::optional(reference) : std::nullopt;
        }
        if (visited.insert(node->id).second) {
            for (const Reference& read : referencesReadIn({.nodes = {*node}})) {
                if (auto source = sourceOf(read, visited)) {
                    return source;
                }
            }
        }
        return std::nullopt;
    }

    /// What the owner takes, the moved nodes now read as its args. One that fed the owner comes to stand between the
    /// arg and its readers.
    void feedOwnerDirectly() {
        Redirections movedReads;
        Redirections bodyReads;
        for (std::size_t index = 0; index < m_owner.inputs.size(); ++index) {
            const std::optional<Reference> input = inputPorts(m_owner)[index].reference();
            if (!input) {
                continue;
            }
            if (findChild(m_moved, input->name) == nullptr) {
                if (hasPlainArgs(m_owner) && findKey(m_workload.params, input->name) == nullptr) {
                    movedReads.try_emplace(referenceText(*input), body().args[index]);
                }
                continue;
            }
            NameSet visited;
            const std::optional<Reference> source = sourceOf(*input, visited);
            m_owner.inputs[index] = JsonValue();
            if (source && hasPlainArgs(m_owner)) {
                m_owner.inputs[index] = referenceText(*source);
                movedReads.try_emplace(referenceText(*source), body().args[index]);
                bodyReads[body().args[index]] = referenceText(*input);
            }
        }
        redirect(body(), bodyReads, m_taken);
        redirect(m_moved, movedReads, m_taken);
    }

    /// Gives the owner's outputs that only the moved nodes read.
    std::vector<std::size_t> readBodyDirectly() {
        const std::vector<Reference> movedReads = freeReferences(m_moved);
        const std::vector<Reference> otherReads = referencesReadIn(outer());
        std::vector<std::size_t> freed;
        Redirections redirections;
        for (std::size_t index = 0; passesOutputs(m_owner) && index < body().outputs.size(); ++index) {
            const Reference output{m_owner.id, static_cast<int>(index)};
            redirections[referenceText(output)] = body().outputs[index];
            if (contains(movedReads, output) && !contains(otherReads, output)) {
                freed.push_back(index);
            }
        }
        redirect(m_moved, redirections, m_taken);
        return freed;
    }

    void serveOuterReaders(const std::vector<std::size_t>& freed) {
        Redirections redirections;
        Redirections unplugged;
        auto free = freed.begin();
        for (const DrawnNode& node : m_moved.nodes) {
            unplugged[node.id] = "";
        }
        for (const Reference& read : referencesReadIn(outer())) {
            if (findChild(m_moved, read.name) == nullptr) {
                continue;
            }
            const std::string text = referenceText(read);
            if (free != freed.end()) {
                body().outputs[*free] = text;
                redirections[text] = outputText(*free++);
            } else {
                redirections[text] = takesMoreOutputs(m_owner) ? bringOut(text) : "";
            }
        }
        redirect(outer(), redirections, m_taken);
        // The owner's test or spec, and its other branch, cannot see into the body.
        DrawnGraph inside = std::exchange(body(), {.role = m_role, .args = body().args});
        DrawnGraph rest{.nodes = {std::move(m_owner)}};
        redirect(rest, unplugged, m_taken);
        m_owner = std::move(rest.nodes.front());
        body() = std::move(inside);
    }

    /// The reference from outside to a value of the body.
    std::string bringOut(const std::string& text) {
        std::vector<std::string>& outputs = body().outputs;
        const auto index = static_cast<std::size_t>(std::ranges::find(outputs, text) - outputs.begin());
        if (index == outputs.size()) {
            outputs.push_back(text);
        }
        return outputText(index);
    }

    /// Nothing stands for a carried value outside: its start is another thing, and the loop would quietly change.
    std::string inputBehind(const std::string& arg) {
        const std::vector<InputPort> ports = inputPorts(m_owner);
        for (std::size_t port = carriedNames(m_owner).size(); !takesElements(m_owner) && port < m_owner.inputs.size();
             ++port) {
            const std::optional<Reference> input = ports[port].reference();
            if (input && port < body().args.size() && body().args[port] == arg) {
                return referenceText(*input);
            }
        }
        return {};
    }

    /// A moved node that was the body's last step hands that output to what it read, and takes over its readers.
    std::string takeOverOutput(const std::string& inner, Redirections& outerReads) {
        std::vector<std::string>& outputs = body().outputs;
        const auto output = std::ranges::find_if(outputs, [this](const std::string& text) {
            return findChild(m_moved, parseReference(text).value_or(Reference{}).name) != nullptr;
        });
        if (!passesOutputs(m_owner) || output == outputs.end()) {
            return takesMoreOutputs(m_owner) ? bringOut(inner) : "";
        }
        const std::string text = outputText(static_cast<std::size_t>(output - outputs.begin()));
        outerReads[text] = std::exchange(*output, inner);
        return text;
    }

    /// Gives the args that the moved nodes read.
    NameSet readFromOutside() {
        NameSet args;
        Redirections movedReads;
        Redirections outerReads;
        for (const Reference& read : freeReferences(m_moved)) {
            const std::string text = referenceText(read);
            if (std::ranges::count(body().args, read.name) > 0) {
                args.insert(read.name);
                movedReads[text] = inputBehind(read.name);
            } else if (findChild(body(), read.name) != nullptr) {
                movedReads[text] = takeOverOutput(text, outerReads);
            }
        }
        redirect(m_moved, movedReads, m_taken);
        redirect(outer(), outerReads, m_taken);
        return args;
    }

    /// What was worked out from an arg comes back in as an arg, so that a map slices it. The rest is captured.
    void serveInnerReaders(const DrawnGraph& moved, const NameSet& lostArgs) {
        const auto isLostArg = [&](const std::string& name) { return lostArgs.contains(name); };
        Redirections redirections;
        for (const Reference& read : hasPlainArgs(m_owner) ? referencesReadIn(body()) : std::vector<Reference>()) {
            if (findChild(moved, read.name) != nullptr &&
                std::ranges::any_of(namesNeededFor(moved, {read.name}), isLostArg)) {
                m_owner.inputs.emplace_back(referenceText(read));
                body().args.push_back(takeFreshName(m_taken, isOp(m_owner, OpCode::Map) ? "row" : "v"));
                redirections[referenceText(read)] = body().args.back();
            }
        }
        redirect(body(), redirections, m_taken);
    }

    void dropUnreadArgs(const NameSet& candidates) {
        const std::vector<Reference> reads = referencesReadIn(body());
        std::vector<std::string>& args = body().args;
        for (auto index = std::ssize(args); hasPlainArgs(m_owner) && args.size() > 1 && index-- > 0;) {
            const auto arg = args.begin() + index;
            if (candidates.contains(*arg) && !contains(reads, {*arg})) {
                args.erase(arg);
                m_owner.inputs.erase(m_owner.inputs.begin() + index);
            }
        }
    }

    Workload& m_workload;
    std::string m_bodyPath;
    std::string m_ownerPath;
    std::string m_outerPath;
    std::string m_role;
    NameSet m_taken;
    DrawnNode m_owner;
    std::ptrdiff_t m_ownerIndex = 0;
    DrawnGraph m_moved;
};

/// The body that lies directly in `outer`, on the way to `inner`.
std::string firstBodyOnTheWay(const Workload& workload, const std::string& outer, std::string inner) {
    while (graphPathOf(ownerPathOf(workload, inner)) != outer) {
        inner = graphPathOf(ownerPathOf(workload, inner));
    }
    return inner;
}

} // namespace

std::vector<std::string> moveToGraph(Workload& workload, const std::vector<std::string>& paths,
                                     const std::string& graphPath, std::optional<Position> corner) {
    Siblings nodes = siblingsAt(workload, paths);
    graphAt(workload, graphPath);
    if (std::ranges::any_of(nodes.paths(), [&](const std::string& path) { return isWithin(graphPath, path); })) {
        throw InputError("a node cannot go into its own body");
    }
    Workload edited = workload;
    while (!isWithin(graphPath, nodes.graph)) {
        nodes = Crossing(edited, nodes.graph).outwards(nodes.ids);
    }
    // Going inwards can rename a container on the way, so the rest of the way is kept as places in lists.
    std::vector<std::pair<std::ptrdiff_t, std::string>> way;
    for (std::string path = nodes.graph; path != graphPath;) {
        DrawnGraph others = *findGraph(edited, path);
        extractNodes(others, path == nodes.graph ? nodes.ids : NameSet());
        path = firstBodyOnTheWay(edited, path, graphPath);
        const DrawnNode* owner = findChild(others, findNode(edited, ownerPathOf(edited, path))->id);
        way.emplace_back(owner - others.nodes.data(), findGraph(edited, path)->role);
    }
    for (const auto& [index, role] : way) {
        DrawnGraph others = *findGraph(edited, nodes.graph);
        extractNodes(others, nodes.ids);
        const std::string ownerPath = nodePath(nodes.graph, others.nodes[static_cast<std::size_t>(index)].id);
        nodes = Crossing(edited, bodyPath(ownerPath, role)).inwards(nodes.ids);
    }
    settleNodes(edited, nodes, corner);
    workload = std::move(edited);
    return nodes.paths();
}

} // namespace opscope

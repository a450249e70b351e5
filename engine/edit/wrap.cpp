#include "engine/edit/wrap.h"

#include "engine/check/inspect.h"
#include "engine/edit/layout.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/shown_types.h"
#include "engine/edit/siblings.h"
#include "engine/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr int kStarterSteps = 10;

class Wrapper {
public:
    Wrapper(const Workload& workload, const Siblings& nodes, std::string_view opName)
        : m_before(workload), m_inspection(inspect(workload)), m_graphPath(nodes.graph), m_taken(namesInUse(workload)),
          m_outer(*findGraph(workload, nodes.graph)), m_body(extractNodes(m_outer, nodes.ids)),
          m_node{.id = takeFreshName(m_taken, opName == "while" ? "loop" : opName), .op = std::string(opName)} {
        std::ranges::copy_if(freeReferences(m_body), std::back_inserter(m_reads), [&](const Reference& reference) {
            return resolve(workload, m_graphPath, reference).has_value();
        });
    }

    /// The graph with the new node at its end.
    DrawnGraph wrap() {
        const std::vector<Reference> results = findResults();
        if (isOp(m_node, OpCode::Map)) {
            sliceInputs();
        } else if (isOp(m_node, OpCode::While)) {
            carryResults(results);
        } else {
            passInputs();
        }
        redirect(m_body, m_innerReads, m_taken);
        Redirections outerReads;
        for (const Reference& result : results) {
            outerReads[referenceText(result)] = referenceText({m_node.id, static_cast<int>(m_body.outputs.size())});
            m_body.outputs.push_back(referenceText(result));
        }
        redirect(m_outer, outerReads, m_taken);
        if (isOp(m_node, OpCode::While)) {
            countSteps();
        }
        m_body.role = "body";
        m_node.bodies = {std::move(m_body)};
        m_outer.nodes.push_back(std::move(m_node));
        return std::move(m_outer);
    }

private:
    std::optional<ShownTensor> typeOf(const Reference& reference) const {
        return tensorRead(m_before, m_inspection, m_graphPath, reference);
    }

    std::vector<Reference> findResults() const {
        std::vector<Reference> results = referencesReadIn(m_outer);
        std::erase_if(results, [this](const Reference& read) { return findChild(m_body, read.name) == nullptr; });
        if (!results.empty()) {
            return results;
        }
        const std::vector<Reference> readInside = referencesReadIn(m_body);
        for (const DrawnNode& node : m_body.nodes) {
            if (std::ranges::count(readInside, node.id, &Reference::name) == 0) {
                results.push_back({node.id});
            }
        }
        return results;
    }

    /// Without a source, the input waits for a wire.
    void addInput(const std::optional<Reference>& source, std::string_view stem) {
        m_node.inputs.push_back(source ? JsonValue(referenceText(*source)) : JsonValue());
        m_body.args.push_back(takeFreshName(m_taken, stem));
        if (source) {
            m_innerReads[referenceText(*source)] = m_body.args.back();
        }
    }

    /// A literal would lose its freedom of dtype as an input, so it is captured, and so is a stream.
    void passInputs() {
        for (const Reference& read : m_reads) {
            if (typeOf(read)) {
                addInput(read, "v");
            }
        }
    }

    void sliceInputs() {
        const auto sizesOf = [this](const Reference& read) { return typeOf(read).value_or(ShownTensor{}).sizes; };
        std::vector<std::string> largest;
        for (const Reference& read : m_reads) {
            largest = sizesOf(read).size() > largest.size() ? sizesOf(read) : largest;
        }
        for (const Reference& read : m_reads) {
            const std::vector<std::string> sizes = sizesOf(read);
            if (!sizes.empty() && sizes.size() == largest.size() && sizes.front() == largest.front()) {
                addInput(read, "row");
            }
        }
        if (m_node.inputs.empty()) {
            addInput(std::nullopt, "row");
        }
    }

    void carryResults(const std::vector<Reference>& results) {
        for (const Reference& result : results) {
            const std::optional<ShownTensor> type = typeOf(result);
            const auto start = std::ranges::find_if(m_reads, [&](const Reference& read) {
                const std::optional<ShownTensor> other = typeOf(read);
                return type && other && type->dtype == other->dtype && type->sizes == other->sizes &&
                       !m_innerReads.contains(referenceText(read));
            });
            addInput(start == m_reads.end() ? std::nullopt : std::optional(*start), "v");
        }
    }

    void countSteps() {
        const std::string counter = m_body.args.emplace_back(takeFreshName(m_taken, "i"));
        m_node.inputs.emplace_back(std::int64_t{0});
        setKey(m_node.attributes, formulaKey(m_node), fmt::format("{} < {}", counter, kStarterSteps));
        DrawnNode count{.id = m_body.outputs.emplace_back(takeFreshName(m_taken, "count")), .op = "expr"};
        setKey(count.attributes, formulaKey(count), counter + " + 1");
        m_body.nodes.push_back(std::move(count));
    }

    const Workload& m_before;
    Inspection m_inspection;
    std::string m_graphPath;
    NameSet m_taken;
    DrawnGraph m_outer;
    DrawnGraph m_body;
    DrawnNode m_node;
    std::vector<Reference> m_reads;
    Redirections m_innerReads;
};

} // namespace

std::string wrapNodes(Workload& workload, const std::vector<std::string>& paths, std::string_view opName) {
    if (opName != "map" && opName != "while" && opName != "call" && opName != "host_call") {
        throw InputError(fmt::format("nodes cannot be wrapped in '{}'", opName));
    }
    const Siblings nodes = siblingsAt(workload, paths);
    const Box old = boxRound(workload, nodes);
    DrawnGraph wrapped = Wrapper(workload, nodes, opName).wrap();
    DrawnNode& container = wrapped.nodes.back();
    if (isInCycle(wrapped, container.id)) {
        throw InputError("another node stands between the selected ones; select it too");
    }
    for (DrawnNode& node : container.bodies.front().nodes) {
        node.pos = node.pos ? std::optional(Position{node.pos->x - old.x, node.pos->y - old.y}) : std::nullopt;
    }
    // The nodes stay level with their neighbours.
    container.pos = {old.x, old.y - kContainerHeaderHeight};
    const Siblings added{nodes.graph, {container.id}};
    graphAt(workload, nodes.graph) = std::move(wrapped);
    placeNodes(workload);
    makeRoomRound(workload, added, old);
    return added.paths().front();
}

} // namespace opscope

#include "tests/properties/agreement.h"

#include <algorithm>

namespace opscope::test {
namespace {

class Shrinker {
public:
    Shrinker(Workload& workload, const std::function<bool(const Workload&)>& stillFails)
        : m_workload(workload), m_stillFails(stillFails) {}

    /// Whether anything went.
    bool pass() {
        m_hasShrunk = false;
        shrinkGraph(m_workload.graph);
        dropItems(m_workload.sweep);
        return m_hasShrunk;
    }

private:
    /// Puts `smaller` in the place of `part` if the workload then still fails.
    template <class Part>
    bool tryInstead(Part& part, Part smaller) {
        std::swap(part, smaller);
        if (m_stillFails(m_workload)) {
            return m_hasShrunk = true;
        }
        std::swap(part, smaller);
        return false;
    }

    template <class Item>
    void dropItems(std::vector<Item>& items) {
        for (std::ptrdiff_t i = std::ssize(items) - 1; i >= 0; --i) {
            std::vector<Item> fewer = items;
            fewer.erase(fewer.begin() + i);
            tryInstead(items, std::move(fewer));
        }
    }

    /// Points an output at the earliest value that will do, which leaves the nodes after that unused.
    void shortenOutput(const DrawnGraph& graph, std::string& output) {
        std::vector<std::string> names = graph.args;
        std::ranges::transform(graph.nodes, std::back_inserter(names), &DrawnNode::id);
        const auto own = std::ranges::find(names, output.substr(0, output.find('.')));
        for (auto name = names.begin(); own != names.end() && name != own; ++name) {
            if (tryInstead(output, *name)) {
                return;
            }
        }
    }

    void shrinkGraph(DrawnGraph& graph) {
        dropItems(graph.outputs);
        for (std::string& output : graph.outputs) {
            shortenOutput(graph, output);
        }
        dropItems(graph.nodes);
        for (DrawnNode& node : graph.nodes) {
            for (const char* key : {"parallel", "chunk", "unroll", "lock"}) {
                if (JsonObject fewer = node.attributes; findKey(fewer, key) != nullptr) {
                    eraseKey(fewer, key);
                    tryInstead(node.attributes, std::move(fewer));
                }
            }
            for (DrawnGraph& body : node.bodies) {
                shrinkGraph(body);
            }
        }
    }

    Workload& m_workload;
    const std::function<bool(const Workload&)>& m_stillFails;
    bool m_hasShrunk = false;
};

} // namespace

Workload shrink(Workload workload, const std::function<bool(const Workload&)>& stillFails) {
    Shrinker shrinker(workload, stillFails);
    while (shrinker.pass()) {
    }
    return workload;
}

} // namespace opscope::test

#pragma once

#include "engine/edit/wires.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// What travels along a wire.
struct Flow {
    enum class Kind : std::uint8_t { Unknown, Tensor, Stream, Path };

    Kind kind = Kind::Unknown;
    /// Of a stream's elements. Empty where that cannot be told yet.
    std::vector<Kind> parts;
};

/// Tells streams from tensors by the drawing alone, so that it also works while the checker finds fault. Nodes may
/// move while it lives, but nothing else of the workload may change.
class Flows {
public:
    explicit Flows(const Workload& workload);

    Flow from(const Outlet& outlet) const;
    /// What arrives at an entry of a node's `inputs`.
    Flow into(const DrawnNode& node, std::size_t index) const;
    std::size_t outputCount(const DrawnNode& node) const;
    /// The parts of the elements that a stage gives, or 0 if that is unknown.
    std::size_t partCount(const DrawnNode& node) const;

private:
    void locate(const DrawnGraph& graph, const std::string& path);
    Flow ofReference(const std::string& graphPath, const std::string& text) const;
    Flow ofBodyOutput(const DrawnNode& node, std::size_t body, std::size_t index) const;
    Flow ofArg(const DrawnNode& owner, std::size_t index) const;
    Flow ofNode(const DrawnNode& node, std::size_t output) const;
    std::vector<Flow::Kind> partsOf(const DrawnNode& stage) const;

    const Workload& m_workload;
    std::map<const DrawnNode*, std::string> m_graphPaths;
    mutable std::map<Outlet, Flow> m_known;
    mutable int m_depth = 0;
};

/// The inlet must exist.
Flow::Kind flowWantedBy(const Workload& workload, const Inlet& inlet);
/// Why what leaves the outlet does not belong in the inlet, or nothing if it may. Both must exist.
std::optional<std::string> whyNotThisFlow(const Workload& workload, const Wire& wire);

} // namespace opscope

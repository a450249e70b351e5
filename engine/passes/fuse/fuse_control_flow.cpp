#include "engine/passes/fuse/fused_site.h"
#include "engine/passes/passes.h"
#include "engine/passes/rewriter.h"
#include "kernels/codegen/generator.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// The C compiler's time grows faster than the size of a function.
constexpr std::size_t kMostNodesInKernel = 1000;

bool isLoop(const Node& node) {
    return node.op == OpCode::While || node.op == OpCode::Scan;
}

class ControlFlowFuser final : public Rewriter {
public:
    ControlFlowFuser(const Graph& graph, SiteTable& sites, bool isVectorized)
        : Rewriter(graph, sites), m_isVectorized(isVectorized) {}

private:
    void rewrite(const Node& node) override {
        if (m_isInKernel && node.op == OpCode::Const && !isBakedIn(node, oldValues())) {
            return; // It has been put in front of the kernel.
        }
        if (m_isInKernel || m_isInMapToVectorize || !isCandidate(node)) {
            copyAround(node);
            return;
        }
        const std::vector<const Node*> members = membersOf(node);
        const std::string obstacle = obstacleTo(node, members);
        if (obstacle.empty()) {
            fuse(node, members);
            return;
        }
        if (m_isVectorized || node.op == OpCode::Map) {
            sites().explain(node.site, "not one kernel: " + obstacle);
        }
        copyAround(node);
    }

    void copyAround(const Node& node) {
        const bool outer = m_isInMapToVectorize;
        m_isInMapToVectorize = outer || (node.op == OpCode::Map && !m_isVectorized);
        copy(node);
        m_isInMapToVectorize = outer;
    }

    /// A map without loops or branches does better vectorized, where large products go to the library.
    static bool isCandidate(const Node& node) {
        const auto steers = [](const Node& inner) { return isLoop(inner) || inner.op == OpCode::Cond; };
        return isLoop(node) || (node.op == OpCode::Map && containsNode(node, steers));
    }

    static std::vector<const Node*> membersOf(const Node& node) {
        std::vector<const Node*> members{&node};
        for (const Block& body : node.bodies) {
            forEachNode(body, [&](const Node& inner) { members.push_back(&inner); });
        }
        return members;
    }

    /// Empty if there is none.
    std::string obstacleTo(const Node& outer, const std::vector<const Node*>& members) const {
        if (members.size() > kMostNodesInKernel) {
            return fmt::format("it has more than {} ops", kMostNodesInKernel);
        }
        const auto isKnown = [&](ValueId value) { return oldValues().shape(value).isKnown(); };
        const auto isSmallValue = [&](ValueId value) { return isSmallTensor(oldValues().shape(value)); };
        for (const Node* member : members) {
            // The number of rows is the kernel's own argument.
            const bool isOuterMap = member == &outer && outer.op == OpCode::Map;
            const Site& site = sites()[member->site];
            const bool hasKnownBodies = std::ranges::all_of(member->bodies, [&](const Block& body) {
                return std::ranges::all_of(body.args, isKnown) && std::ranges::all_of(body.outputs, isKnown);
            });
            if (!hasKnownBodies || (!isOuterMap && !hasKnownShapes(*member, oldValues()))) {
                return fmt::format("a shape in {} depends on data", site.node);
            }
            if (!canGenerate(*member, oldValues())) {
                return fmt::format("{} in {} has no generated form here", site.op, site.node);
            }
            const std::size_t held = member == &outer ? outer.loop.carried : member->outputs.size();
            if (!std::ranges::all_of(std::span(member->outputs).first(held), isSmallValue)) {
                return fmt::format("a tensor in {} has more than {} elements", site.node, kSmallTensorElements);
            }
        }
        return {};
    }

    void fuse(const Node& node, const std::vector<const Node*>& members) {
        for (const Node* member : members) {
            if (member->op == OpCode::Const && !isBakedIn(*member, oldValues())) {
                copy(*member);
            }
        }
        Node fused{.op = OpCode::Fused, .site = addFusedSite(sites(), node.site, members)};
        m_isInKernel = true;
        if (node.op == OpCode::Map) {
            fused.inputs = mapped(node.inputs);
            fused.attributes.batchRank = 1;
            const ValueIds args = cloneValues(node.bodies[0].args);
            fused.bodies.push_back(builder().block(args, [&] { return inlineBody(node.bodies[0], args); }));
        } else {
            fused.bodies.push_back(builder().block({}, [&] {
                copy(node);
                return mapped(node.outputs);
            }));
        }
        m_isInKernel = false;
        bind(node.outputs, builder().node(std::move(fused), infosOf(node.outputs)));
    }

    bool m_isVectorized;
    bool m_isInKernel = false;
    bool m_isInMapToVectorize = false;
};

} // namespace

Graph fuseOuterControlFlow(const Graph& graph, SiteTable& sites) {
    return ControlFlowFuser(graph, sites, false).run();
}

Graph fuseRemainingControlFlow(const Graph& graph, SiteTable& sites) {
    return ControlFlowFuser(graph, sites, true).run();
}

} // namespace opscope

#include "engine/findings/warnings.h"

#include "engine/check/lower.h"
#include "engine/check/program.h"
#include "engine/errors.h"
#include "engine/streams/stage_detail.h"

#include <fmt/core.h>

#include <map>

namespace opscope {
namespace {

/// Follows each stream from a shuffle that gives every pass a new order, to the take or skip that cuts it.
class SplitFinder {
public:
    explicit SplitFinder(const Program& program) : m_sites(program.sites) {
        forEachNode(program.graph.root, [this](const Node& node) { visit(node); });
    }

    std::vector<Warning> warnings() const {
        std::vector<Warning> all;
        for (const auto& [shuffle, take] : m_takes) {
            if (const auto skip = m_skips.find(shuffle); skip != m_skips.end()) {
                const std::string& node = m_sites[shuffle].node;
                all.push_back(
                    {node, fmt::format("{0} shuffles anew for each pass, and {1} and {2} each make their own, so "
                                       "the two parts overlap. Set reshuffle to false on {0}, or shuffle after "
                                       "the split.",
                                       node, m_sites[take].node, m_sites[skip->second].node)});
            }
        }
        return all;
    }

private:
    void visit(const Node& node) {
        const auto* stage = dynamic_cast<const StageDetail*>(node.detail.get());
        if (stage == nullptr || stage->inputParts == 0) {
            return;
        }
        const auto before = m_shuffleOf.find(node.inputs[0]);
        if (node.op == OpCode::DataShuffle && stage->hasState && stage->size > 1) {
            m_shuffleOf[node.outputs[0]] = node.site;
        } else if (before == m_shuffleOf.end() || node.op == OpCode::DataCache) {
            // A cache keeps one order for all passes.
        } else if (node.op == OpCode::DataTake || node.op == OpCode::DataSkip) {
            (node.op == OpCode::DataTake ? m_takes : m_skips).emplace(before->second, node.site);
        } else {
            m_shuffleOf[node.outputs[0]] = before->second;
        }
    }

    const SiteTable& m_sites;
    std::map<ValueId, SiteId> m_shuffleOf;
    /// By the shuffle.
    std::map<SiteId, SiteId> m_takes;
    std::map<SiteId, SiteId> m_skips;
};

} // namespace

std::vector<Warning> warningsAbout(const Workload& workload) {
    try {
        return SplitFinder(*lower(workload, workload.params)).warnings();
    } catch (const Error&) {
        return {};
    }
}

} // namespace opscope

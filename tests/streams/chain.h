#pragma once

#include "tests/engine/prepared.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace opscope::test {

/// The keys of a body that computes a formula of its arg `e` in the node `z`.
inline std::string bodyOf(std::string_view formula) {
    return fmt::format(
        R"("body": {{"args": ["e"], "nodes": [{{"id": "z", "op": "expr", "text": "{}"}}], "outputs": ["z"]}})",
        formula);
}

/// Writes a stream's nodes, each reading the one before. They are named by a prefix and their position: s0, s1, ...
class Chain {
public:
    explicit Chain(std::string_view rangeInputs, std::string prefix = "s") : m_prefix(std::move(prefix)) {
        m_nodes = fmt::format(R"({{"id": "{}", "op": "data.range", "inputs": [{}]}})", last(), rangeInputs);
    }

    Chain then(std::string_view op, std::string_view keys = {}) const {
        Chain longer = *this;
        ++longer.m_last;
        longer.m_nodes += fmt::format(R"(, {{"id": "{}", "op": "data.{}", "inputs": ["{}"]{}{}}})", longer.last(), op,
                                      last(), keys.empty() ? "" : ", ", keys);
        return longer;
    }
    Chain map(std::string_view formula, std::string_view keys = {}) const {
        return then("map", fmt::format("{}{}{}", bodyOf(formula), keys.empty() ? "" : ", ", keys));
    }

    std::string last() const { return m_prefix + std::to_string(m_last); }
    const std::string& nodes() const { return m_nodes; }
    /// A node that collects it, without its own nodes.
    std::string sink(std::string_view id) const {
        return fmt::format(R"({{"id": "{}", "op": "data.collect", "inputs": ["{}"]}})", id, last());
    }
    std::string collected(std::string_view id = "y") const { return m_nodes + ", " + sink(id); }
    /// As the body of flat_map or interleave, with the arg `e`.
    std::string asBody() const {
        return fmt::format(R"("body": {{"args": ["e"], "nodes": [{}], "outputs": ["{}"]}})", m_nodes, last());
    }

private:
    std::string m_prefix;
    int m_last = 0;
    std::string m_nodes;
};

inline const StageProfile& stageOf(const Prepared& prepared, std::string_view node) {
    const std::vector<StageProfile>& stages = prepared.trace().pipeline.stages;
    const auto found = std::ranges::find(stages, node, &StageProfile::node);
    if (found == stages.end()) {
        throw std::out_of_range(fmt::format("the trace has no stage '{}'", node));
    }
    return *found;
}

} // namespace opscope::test

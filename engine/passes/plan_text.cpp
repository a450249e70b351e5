#include "engine/passes/plan_text.h"

#include "engine/streams/stream_traits.h"
#include "engine/sweeps/sweep_detail.h"
#include "kernels/ops/op_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_map>
#include <utility>

namespace opscope {
namespace {

using Words = std::vector<std::string>;

/// A plan may have this many lines, and some more for each op that was drawn.
constexpr std::size_t kLeastLines = 200;
constexpr std::size_t kLinesPerOp = 4;
/// Of a block that is cut short. They show where its outputs come from.
constexpr std::size_t kLastNodes = 3;
constexpr std::size_t kLongestList = 12;
constexpr std::size_t kLastCommentColumn = 72;

std::string scalarText(const Node& constant, DType dtype) {
    return visitDType(dtype, [&](auto value) {
        std::memcpy(&value, constant.constant->bytes.data(), sizeof value);
        std::string text = dtype == DType::Bool ? fmt::format("{}", value != 0) : fmt::format("{}", value);
        return isFloat(dtype) && text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
    });
}

std::string_view opName(const Node& node) {
    switch (node.op) {
    case OpCode::BatchedMap:
        return "batched_map";
    case OpCode::BatchedWhile:
        return "batched_while";
    case OpCode::BatchedCond:
        return "batched_cond";
    default:
        return opDef(node.op).name;
    }
}

std::string_view bodyName(const Node& node, std::size_t index) {
    if (node.op == OpCode::Cond || node.op == OpCode::BatchedCond || node.op == OpCode::DataChoose) {
        return index == 0 ? "then" : "else";
    }
    if (index == 0 && (node.op == OpCode::While || node.op == OpCode::BatchedWhile)) {
        return "test";
    }
    if (index == 0 && isSink(node)) {
        return "stream";
    }
    return node.op == OpCode::Fused ? "row" : "body";
}

/// Those that differ from their defaults, and that the types do not show.
Words attributesOf(const Node& node) {
    Words words;
    const auto add = [&](std::string_view name, auto value, auto usual) {
        if (value != usual) {
            words.push_back(fmt::format("{}={}", name, value));
        }
    };
    const OpKind kind = opDef(node.op).kind;
    const bool hasAxis = kind == OpKind::Reduction || kind == OpKind::ArgReduction || kind == OpKind::AlongAxis ||
                         kind == OpKind::Concat || kind == OpKind::Selection || kind == OpKind::Length;
    if (hasAxis) {
        add("axis", node.attributes.axis, -1);
        add("axes", node.attributes.axisCount, 1);
    }
    add("batch_axes", node.attributes.batchRank, 0);
    add("stride", node.attributes.stride, 1);
    add("us", node.attributes.microseconds, 0.0);
    add("parallel", node.loop.parallel, 1);
    add("chunk", node.loop.chunk, 0);
    add("unroll", node.loop.unroll, 1);
    add("lock", node.loop.lock, false);
    if (const auto* stage = dynamic_cast<const StageDetail*>(node.detail.get())) {
        add("count", stage->count, 0);
        add("size", stage->size, 1);
        add("cycle", stage->cycle, 1);
        add("parallel", stage->parallel == kTunedParallel ? "auto" : std::to_string(stage->parallel), "1");
    } else if (const auto* sweep = dynamic_cast<const SweepDetail*>(node.detail.get())) {
        add("executor", kExecutorNames.at(static_cast<std::size_t>(sweep->executor)), "serial");
        add("storage", kStorageNames.at(static_cast<std::size_t>(sweep->storage)), "memory");
        add("workers", sweep->workers, 0);
        add("chunk", sweep->chunk, 1);
    }
    return words;
}

/// What `spell` gives for the first few values, with commas between them.
template <class Spell>
std::string listOf(const ValueIds& values, const Spell& spell) {
    const std::size_t shown = values.size() > kLongestList ? kLastNodes : values.size();
    Words words(shown);
    std::ranges::transform(std::span(values).first(shown), words.begin(), spell);
    if (shown < values.size()) {
        words.push_back(fmt::format("... {} more", values.size() - shown));
    }
    return fmt::format("{}", fmt::join(words, ", "));
}

class PlanWriter {
public:
    PlanWriter(const Graph& graph, const SiteTable& sites, std::span<const std::string> devices, std::size_t mostLines)
        : m_graph(graph), m_sites(sites), m_devices(devices), m_mostLines(mostLines) {}

    CodeListing write(const Block& sources) {
        for (std::size_t index = 0; index < m_graph.root.args.size(); ++index) {
            input(m_graph.root.args[index], sources, sources.outputs.at(index));
        }
        block(m_graph.root);
        return finish();
    }

private:
    struct Line {
        std::string code;
        const Site* site = nullptr;
        /// Whether a comment names the site's node.
        bool isCommented = false;
    };

    void add(const std::string& code, const Site* site = nullptr, bool isCommented = false) {
        m_lines.push_back({std::string(4 * m_depth, ' ') + code, site, isCommented});
    }

    /// The node's own id the first time, and then with a number.
    std::string define(ValueId value, const Site* site, std::string_view suffix = {}) {
        const bool hasNode = site != nullptr && !site->node.empty();
        const std::string stem = (hasNode ? site->node.substr(site->node.rfind('/') + 1) : "value").append(suffix);
        const int uses = ++m_stemUses[stem];
        return m_names[value] = uses == 1 ? stem : fmt::format("{}'{}", stem, uses);
    }

    std::string typed(const std::string& name, ValueId value) const {
        return fmt::format("{}: {}", name, describe(m_graph.values.type(value)));
    }

    std::string namesOf(const ValueIds& values) const {
        return listOf(values, [this](ValueId value) {
            const auto known = m_names.find(value);
            return known == m_names.end() ? "..." : known->second;
        });
    }

    std::string placeText(Place place) const {
        return m_devices.empty() ? "" : " on " + m_devices[static_cast<std::size_t>(place)];
    }

    void input(ValueId arg, const Block& sources, ValueId source) {
        const auto maker = std::ranges::find_if(
            sources.nodes, [&](const Node& node) { return std::ranges::count(node.outputs, source) > 0; });
        const Site* site = maker == sources.nodes.end() ? nullptr : &m_sites[maker->site];
        add(typed(define(arg, site), arg) + " = input" + placeText(m_graph.values[arg].place), site, true);
    }

    void block(const Block& body) {
        for (std::size_t index = 0; index < body.nodes.size(); ++index) {
            const std::size_t left = body.nodes.size() - index;
            if (m_lines.size() >= m_mostLines && left > 2 * kLastNodes) {
                add(fmt::format("// ... {} more ops are left out", left - kLastNodes));
                index += left - kLastNodes;
            }
            node(body.nodes[index]);
        }
        add("return " + namesOf(body.outputs));
    }

    void node(const Node& node) {
        if (node.op == OpCode::Const && m_graph.values.type(node.outputs[0]).rank() == 0) {
            m_names[node.outputs[0]] = scalarText(node, m_graph.values.type(node.outputs[0]).dtype);
            return;
        }
        const Site* site = &m_sites[node.site];
        Words operands = attributesOf(node);
        if (!node.inputs.empty()) {
            operands.insert(operands.begin(), namesOf(node.inputs));
        }
        const std::string results =
            listOf(node.outputs, [&](ValueId value) { return typed(define(value, site), value); });
        if (node.outputs.size() > kLongestList) {
            // Lines further down read those that this one has no room for.
            std::ranges::for_each(
                std::span(node.outputs).first(std::min(node.outputs.size(), m_mostLines)).subspan(kLastNodes),
                [&](ValueId value) { define(value, site); });
        }
        // A loop or a branch only steers, and what is inside a kernel has no place of its own.
        const bool hasPlace = !m_isInKernel && (node.bodies.empty() || node.op == OpCode::Fused);
        add(fmt::format("{}{}{}({}){}", results, results.empty() ? "" : " = ", opName(node), fmt::join(operands, ", "),
                        hasPlace ? placeText(node.place) : ""),
            site, true);
        const bool wasInKernel = std::exchange(m_isInKernel, m_isInKernel || node.op == OpCode::Fused);
        for (std::size_t index = 0; index < node.bodies.size(); ++index) {
            body(node.bodies[index], bodyName(node, index), site);
        }
        m_isInKernel = wasInKernel;
    }

    void body(const Block& inner, std::string_view name, const Site* site) {
        ++m_depth;
        const std::string args =
            listOf(inner.args, [&](ValueId value) { return typed(define(value, site, ".arg"), value); });
        add(fmt::format("{}({}):", name, args), site);
        ++m_depth;
        block(inner);
        m_depth -= 2;
    }

    CodeListing finish() const {
        std::size_t column = 0;
        for (const Line& line : m_lines) {
            column = line.code.size() <= kLastCommentColumn ? std::max(column, line.code.size()) : column;
        }
        CodeListing listing;
        for (std::int64_t number = 0; const Line& line : m_lines) {
            const bool hasNode = line.site != nullptr && !line.site->node.empty();
            if (hasNode) {
                listing.owners.push_back({number, line.site->node, line.site->op});
            }
            listing.text += hasNode && line.isCommented
                                ? fmt::format("{:<{}}  // {}\n", line.code, column, line.site->node)
                                : line.code + '\n';
            ++number;
        }
        return listing;
    }

    const Graph& m_graph;
    const SiteTable& m_sites;
    std::span<const std::string> m_devices;
    std::size_t m_mostLines;
    std::vector<Line> m_lines;
    std::size_t m_depth = 0;
    bool m_isInKernel = false;
    std::unordered_map<ValueId, std::string> m_names;
    std::map<std::string, int> m_stemUses;
};

} // namespace

CodeListing describePlan(const Graph& graph, const Program& program, const SiteTable& sites,
                         std::span<const std::string> devices) {
    std::size_t mostLines = kLeastLines + program.graph.root.args.size();
    forEachNode(program.graph.root, [&](const Node& /*node*/) { mostLines += kLinesPerOp; });
    return PlanWriter(graph, sites, devices, mostLines).write(program.sources);
}

} // namespace opscope

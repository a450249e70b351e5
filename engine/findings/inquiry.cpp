#include "engine/findings/inquiry.h"

#include "engine/analysis/node_costs.h"
#include "engine/check/lower.h"
#include "engine/edit/paths.h"
#include "engine/errors.h"
#include "engine/measure/point_names.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::findings {
namespace {

constexpr double kClaimed = -1;

std::shared_ptr<const Program> programOf(const Session& session, const Point& point) {
    try {
        return session.summary.origin == SessionOrigin::Trace ? nullptr : lower(session.workload, point.params);
    } catch (const Error&) {
        return nullptr;
    }
}

} // namespace

Inquiry::Inquiry(const Session& ofSession, const Point& ofPoint, const std::vector<OpRecord>& rows,
                 const PipelineRecord& record, const ExplainOptions& chosen)
    : session(ofSession), point(ofPoint), ops(rows), options(chosen), pipeline(reportPipeline(ofPoint, record)),
      m_program(programOf(ofSession, ofPoint)) {
    // Kernels on several threads overlap, so only the other rows can show that the traced call was the longer.
    for (const OpRecord& op : ops) {
        m_unexplainedNs.push_back(chargedNs(op).value_or(0));
        m_wholeNs += op.kind == "kernel" ? 0 : m_unexplainedNs.back();
    }
    m_wholeNs = std::max(m_wholeNs, callNs());
}

bool Inquiry::runsUnder(std::initializer_list<std::string_view> strategies) const {
    return std::ranges::count(strategies, point.strategy) > 0;
}

double Inquiry::shareOf(double ns) const {
    return m_wholeNs > 0 ? std::clamp(ns / m_wholeNs, 0.0, 1.0) : 0;
}

std::vector<const Node*> Inquiry::nodesOf(OpCode op) const {
    std::vector<const Node*> nodes;
    if (m_program) {
        forEachNode(m_program->graph.root, [&](const Node& node) {
            // Each sink has its own copy of a stream.
            if (node.op == op && std::ranges::count(nodes, node.site, &Node::site) == 0) {
                nodes.push_back(&node);
            }
        });
    }
    return nodes;
}

const Node* Inquiry::nodeAt(std::string_view path, OpCode op) const {
    const std::vector<const Node*> nodes = nodesOf(op);
    const auto found = std::ranges::find_if(nodes, [&](const Node* node) { return pathOf(*node) == path; });
    return found == nodes.end() ? nullptr : *found;
}

std::int64_t Inquiry::bytesOfInputsAndOutputs() const {
    const Graph& graph = m_program->graph;
    std::int64_t bytes = 0;
    for (const ValueIds* values : {&graph.root.args, &graph.root.outputs}) {
        for (const ValueId value : *values) {
            bytes += graph.values.shape(value).isKnown() ? graph.values.type(value).bytes() : 0;
        }
    }
    return bytes;
}

std::int64_t Inquiry::bytesForOneSlice(const Node& map) const {
    const ValueTable& values = m_program->graph.values;
    double bytes = 0;
    for (const Block& body : map.bodies) {
        for (const Node& node : body.nodes) {
            const auto repeats =
                static_cast<double>(node.op == OpCode::Map ? std::max<std::int64_t>(slicesOf(node), 1) : 1);
            bytes += repeats * static_cast<double>(bytesForOneSlice(node));
            for (const ValueId output : node.outputs) {
                bytes += values.shape(output).isKnown() ? static_cast<double>(values.type(output).bytes()) : 0;
            }
        }
    }
    return static_cast<std::int64_t>(std::min(bytes, 0x1p62));
}

const Point* Inquiry::fastestOther(const std::function<bool(const Point&)>& test) const {
    const Point* fastest = nullptr;
    for (const Point& other : session.points) {
        if (other.id != point.id && other.status == PointStatus::Ok && other.timeNs && other.params == point.params &&
            !runsInPython(other) && test(other) &&
            (fastest == nullptr || other.timeNs->value < fastest->timeNs->value)) {
            fastest = &other;
        }
    }
    return fastest;
}

Tally Inquiry::tally(const RowTest& test) const {
    Tally sum;
    double mostNs = -1;
    for (std::size_t row = 0; row < ops.size(); ++row) {
        if (m_unexplainedNs[row] >= 0 && test(ops[row])) {
            sum.ns += m_unexplainedNs[row];
            sum.calls += ops[row].calls;
            sum.bytes += ops[row].bytes;
            if (m_unexplainedNs[row] > mostNs) {
                mostNs = m_unexplainedNs[row];
                sum.node = ops[row].node;
            }
        }
    }
    return sum;
}

Tally Inquiry::claim(const RowTest& test) {
    const Tally sum = tally(test);
    for (std::size_t row = 0; row < ops.size(); ++row) {
        m_unexplainedNs[row] = test(ops[row]) ? kClaimed : m_unexplainedNs[row];
    }
    return sum;
}

std::int64_t Inquiry::kernelsIn(std::string_view node) const {
    std::int64_t kernels = 0;
    for (const OpRecord& op : ops) {
        kernels += op.kind == "kernel" && op.totalNs && (node.empty() || isWithin(op.node, node)) ? op.calls : 0;
    }
    return kernels;
}

double Inquiry::claimDispatchIn(std::string_view node) {
    const double part =
        static_cast<double>(kernelsIn(node)) / static_cast<double>(std::max<std::int64_t>(kernelsIn({}), 1));
    double claimedNs = 0;
    for (std::size_t row = 0; row < ops.size(); ++row) {
        if (ops[row].kind == "dispatch" && ops[row].node.empty() && m_unexplainedNs[row] > 0) {
            const double ns = std::min(part * chargedNs(ops[row]).value_or(0), m_unexplainedNs[row]);
            m_unexplainedNs[row] -= ns;
            claimedNs += ns;
        }
    }
    return claimedNs;
}

void Inquiry::report(Finding finding) {
    if (finding.share >= kLeastFindingShare) {
        remark(std::move(finding));
    }
}

void Inquiry::remark(Finding finding) {
    finding.point = point.id;
    if (isTrace()) {
        finding.remedy.reset();
    }
    m_findings.push_back(std::move(finding));
}

bool passedMemoryCap(const Point& point) {
    return point.status == PointStatus::Skipped && point.reason.find("memory cap") != std::string::npos;
}

Remedy runAs(std::string_view strategy) {
    return {.text = fmt::format("Run it as {}", strategy), .strategy = std::string(strategy)};
}

Remedy setOn(const std::string& node, const std::string& key, const JsonValue& value) {
    return {fmt::format("Set {} to {} on {}", key, formatParamValue(value), node), {{node, key, value}}};
}

} // namespace opscope::findings

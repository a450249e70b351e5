#include "engine/edit/preview.h"

#include "engine/edit/carried.h"
#include "engine/edit/flows.h"
#include "engine/edit/names.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/value_text.h"
#include "engine/errors.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::int64_t kShownElements = 4;

/// The smallest swept value that leaves an axis more than one entry.
JsonValue smallValueOf(const SweepAxis& axis) {
    const auto rank = [](const JsonValue& value) {
        const auto* size = value.as<std::int64_t>();
        return size == nullptr ? std::pair(true, std::int64_t{0}) : std::pair(*size < 2, std::abs(*size));
    };
    return *std::ranges::min_element(axis.values, {}, rank);
}

/// Works from the wire's graph outwards. Each container on the way gives nothing but the values to show.
class Lifter {
public:
    explicit Lifter(Preview& preview) : m_preview(preview), m_taken(namesInUse(preview.workload)) {}

    void lift(const Outlet& outlet, const Flow& flow) {
        m_graphPath = outlet.graph;
        std::vector values{referenceText({outlet.name, outlet.output})};
        if (flow.kind == Flow::Kind::Stream) {
            values = collect(take(values.front(), kShownElements), std::max<std::size_t>(flow.parts.size(), 1));
            say(fmt::format("first {} elements", kShownElements));
        }
        for (graph().outputs = values; !m_graphPath.empty(); graph().outputs = values) {
            const DrawnGraph body = graph();
            const std::string ownerPath = ownerPathOf(m_preview.workload, m_graphPath);
            const DrawnNode owner = nodeAt(m_preview.workload, ownerPath);
            m_graphPath = graphPathOf(ownerPath);
            values = runOnce(owner, body);
        }
    }

    void say(const std::string& part) {
        if (m_preview.caption.find(part) == std::string::npos) {
            m_preview.caption += (m_preview.caption.empty() ? "" : ", ") + part;
        }
    }

private:
    DrawnGraph& graph() { return graphAt(m_preview.workload, m_graphPath); }

    std::string add(DrawnNode node) {
        node.id = takeFreshName(m_taken, "shown");
        return graph().nodes.emplace_back(std::move(node)).id;
    }

    static std::vector<std::string> outputsOf(const std::string& id, std::size_t count) {
        std::vector<std::string> outputs(count);
        std::ranges::generate(outputs, [&id, output = 0]() mutable { return referenceText({id, output++}); });
        return outputs;
    }

    std::string take(const JsonValue& stream, std::int64_t count) {
        return add({.op = "data.take", .inputs = {stream}, .attributes = {{"count", count}}});
    }

    std::vector<std::string> collect(const std::string& stream, std::size_t parts) {
        return outputsOf(add({.op = "data.collect", .inputs = {stream}}), parts);
    }

    std::string firstOf(const JsonValue& tensor) { return add({.op = "gather", .inputs = {tensor, std::int64_t{0}}}); }

    std::vector<std::string> runOnElement(const DrawnNode& owner, DrawnGraph body) {
        const std::size_t count = body.outputs.size();
        for (std::size_t carried = 1; carried <= carriedCount(owner) && !body.args.empty(); ++carried) {
            const std::string start = add({.op = "expr", .attributes = {{"text", valueText(owner.inputs[carried])}}});
            body.nodes.push_back({.id = body.args.front(), .op = "expr", .attributes = {{"text", start}}});
            body.args.erase(body.args.begin());
        }
        const std::string first = take(owner.inputs.empty() ? JsonValue() : owner.inputs.front(), 1);
        std::vector<std::string> values = collect(add({.op = "data.map", .inputs = {first}, .bodies = {body}}), count);
        std::ranges::transform(values, values.begin(), [this](const std::string& value) { return firstOf(value); });
        say("first element");
        return values;
    }

    std::vector<std::string> runOnce(const DrawnNode& owner, DrawnGraph body) {
        body.role = "body";
        if (takesElements(owner)) {
            return runOnElement(owner, body);
        }
        DrawnNode call{.op = "call", .inputs = isOp(owner, OpCode::Cond) ? JsonList() : owner.inputs, .bodies = {body}};
        if (isOp(owner, OpCode::MapSpec)) {
            call.op = owner.op;
            setKey(call.attributes, "spec", formulaOf(owner));
            say("all iterations");
        } else if (isOp(owner, OpCode::Map) || isOp(owner, OpCode::Scan)) {
            for (std::size_t index = carriedNames(owner).size(); index < call.inputs.size(); ++index) {
                call.inputs[index] = firstOf(call.inputs[index]);
            }
        }
        if (isOp(owner, OpCode::Map) || carriesValues(owner)) {
            say(carriesValues(owner) ? "first step" : "first slice");
        }
        return outputsOf(add(std::move(call)), body.outputs.size());
    }

    Preview& m_preview;
    NameSet m_taken;
    std::string m_graphPath;
};

/// Faults and files elsewhere must not stand in the way.
void dropUnusedNodes(Workload& workload) {
    for (NameSet unused = unusedNodes(workload); !unused.empty(); unused = unusedNodes(workload)) {
        for (const std::string& path : unused) {
            if (const DrawnNode* node = findNode(workload, path)) {
                std::vector<DrawnNode>& nodes = graphAt(workload, graphPathOf(path)).nodes;
                nodes.erase(nodes.begin() + (node - nodes.data()));
            }
        }
    }
}

} // namespace

Preview previewOf(const Workload& workload, const Outlet& outlet) {
    const Flow flow = Flows(workload).from(outlet);
    if (flow.kind == Flow::Kind::Path || std::ranges::count(flow.parts, Flow::Kind::Path) > 0) {
        throw InputError("paths have no values to show");
    }
    Preview preview{.workload = workload};
    preview.workload.sweep.clear();
    Lifter lifter(preview);
    for (const SweepAxis& axis : workload.sweep) {
        if (!axis.values.empty()) {
            setKey(preview.workload.params, axis.param, smallValueOf(axis));
            lifter.say(fmt::format("{} = {}", axis.param, valueText(smallValueOf(axis))));
        }
    }
    lifter.lift(outlet, flow);
    dropUnusedNodes(preview.workload);
    return preview;
}

} // namespace opscope

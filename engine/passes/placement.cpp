#include "engine/passes/placement.h"

#include "engine/passes/placer.h"
#include "engine/streams/stream_traits.h"
#include "kernels/device/device_ops.h"
#include "kernels/ops/op_table.h"

#include <algorithm>
#include <optional>

namespace opscope {
namespace {

constexpr std::string_view kCounterReason = "a loop counter or shape value is kept on the host";

bool isCounterType(const TensorType& type) {
    return type.rank() == 0 && !isFloat(type.dtype);
}

/// Where an op that runs at `place` needs an input; nothing if it only looks at the input's shape.
std::optional<Place> placeOfInput(const Node& node, std::size_t index, Place place) {
    switch (node.op) {
    case OpCode::Len:
        return std::nullopt;
    case OpCode::Arange:
        return node.attributes.shape.rank() == 1 ? std::nullopt : std::optional(Place::Host);
    case OpCode::Slice:
    case OpCode::Mask:
        return index == 0 ? place : Place::Host;
    case OpCode::Expand:
    case OpCode::Unstack:
        return index == 0 ? std::optional(place) : std::nullopt;
    default:
        return place;
    }
}

} // namespace

void Placer::rewriteNodes(const Block& block) {
    if (&block == &source().root) {
        placeSources();
    }
    Rewriter::rewriteNodes(block);
}

void Placer::placeSources() {
    std::size_t index = 0;
    for (const Node& node : m_program.sources.nodes) {
        if (index < m_program.sources.outputs.size() && node.outputs[0] == m_program.sources.outputs[index]) {
            const ValueId arg = mapped(source().root.args[index++]);
            const Decision decision = decideByDType(node.site, builder().type(arg).dtype == DType::Float64);
            builder().values().setPlace(arg, record(node.site, decision));
            m_origins[arg] = {node.site, builder().depth()};
        }
    }
}

void Placer::rewrite(const Node& node) {
    switch (node.op) {
    case OpCode::Const:
        copy(node);
        m_origins[mapped(node.outputs[0])] = {node.site, builder().depth(), node.constant};
        break;
    case OpCode::Map:
    case OpCode::BatchedMap:
    case OpCode::Scan:
    case OpCode::While:
    case OpCode::DataReduce:
        loop(node);
        break;
    case OpCode::MapSpec:
        sweep(node);
        break;
    case OpCode::DataCollect:
        collect(node);
        break;
    case OpCode::StreamState:
        finish(node, withInputs(node, {}), {Place::Host});
        break;
    case OpCode::Cond:
    case OpCode::Call:
        branches(node);
        break;
    case OpCode::BatchedWhile:
    case OpCode::BatchedCond:
        batched(node);
        break;
    case OpCode::HostCall:
    case OpCode::Fused:
        closed(node);
        break;
    default:
        isStage(node) ? stage(node) : op(node);
    }
}

Place Placer::record(SiteId site, const Decision& decision) {
    Placement& placement = sites()[site].placement;
    placement.used = decision.place;
    if (placement.target == Place::Host) {
        return decision.place;
    }
    // A loop's body is placed again when its counter turns out not to stay on the host.
    if (!decision.reason.empty() || placement.reason == kCounterReason) {
        placement.reason = decision.reason;
        placement.isFallback = decision.isFallback;
    }
    return decision.place;
}

Placer::Decision Placer::decideByDType(SiteId site, bool usesFloat64) const {
    const Place target = targetOf(site);
    if (target != Place::Host && usesFloat64 && !m_devices.accelerator(target).traits().hasFloat64) {
        return {Place::Host, m_devices.device(target).name() + " has no float64", true};
    }
    return {target};
}

bool Placer::usesFloat64(const Node& outer) const {
    return containsNode(outer, [&](const Node& node) {
        const auto isFloat64 = [&](ValueId value) { return oldValues().type(value).dtype == DType::Float64; };
        return std::ranges::any_of(node.inputs, isFloat64) || std::ranges::any_of(node.outputs, isFloat64) ||
               std::ranges::any_of(node.captures, isFloat64);
    });
}

Placer::Decision Placer::decide(const Node& node, const ValueIds& inputs) {
    const OpDef& op = opDef(node.op);
    const bool isOnHost = std::ranges::all_of(inputs, [&](ValueId input) { return placeOf(input) == Place::Host; });
    if (m_isHostSteering && (node.op == OpCode::Len || (isOnHost && computesCounter(node, oldValues())))) {
        return {Place::Host, std::string(kCounterReason)};
    }
    if (op.prepareOnHost != nullptr && !device::hasKernel(node.op)) {
        return {Place::Host, std::string(op.name) + " has no kernel for an accelerator", true};
    }
    return decideByDType(node.site, usesFloat64(node));
}

Place Placer::naturalPlace(ValueId value, SiteId user) {
    if (!isConstant(value)) {
        return placeOf(value);
    }
    const TensorType& type = builder().type(value);
    const bool staysOnHost = m_isHostSteering && isCounterType(type);
    return staysOnHost ? Place::Host : decideByDType(user, type.dtype == DType::Float64).place;
}

ValueIds Placer::add(Node node, std::vector<ValueInfo> outputs, const Places& places) {
    const SiteId site = node.site;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        outputs[index].place = places[index];
    }
    ValueIds added = builder().node(std::move(node), outputs);
    for (const ValueId value : added) {
        m_origins[value] = {site, builder().depth()};
    }
    return added;
}

void Placer::finish(const Node& old, Node placed, const Places& places) {
    bind(old.outputs, add(std::move(placed), infosOf(old.outputs), places));
}

ValueId Placer::fetch(ValueId value, Place place, SiteId user) {
    const Place from = placeOf(value);
    if (from == place) {
        return value;
    }
    const Origin origin = m_origins.at(value);
    if (origin.constant) {
        const Node constant{.op = OpCode::Const, .site = origin.site, .constant = origin.constant, .place = place};
        const ValueId placed = add(constant, {builder().values()[value]}, {place})[0];
        m_origins[placed].constant = origin.constant;
        return placed;
    }
    if (const auto known = origin.copies.find(place); known != origin.copies.end()) {
        return known->second;
    }
    const bool isUpload = place != Place::Host;
    const ValueId source = isUpload ? fetch(value, Place::Host, user) : value;
    const SiteId site =
        sites().part(user, isUpload ? "upload" : "download", SpanKind::Transfer, sites()[origin.site].node);
    sites()[site].placement = {.used = isUpload ? place : from};
    const ValueId moved = builder().atDepth(origin.depth, [&] {
        return add({.op = OpCode::Copy, .site = site, .inputs = {source}, .place = place}, {builder().values()[value]},
                   {place})[0];
    });
    m_origins[moved] = {origin.site, origin.depth, nullptr, {{from, value}}};
    return m_origins[value].copies[place] = moved;
}

ValueIds Placer::fetchAll(ValueIds values, const Places& places, SiteId user) {
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = fetch(values[index], places[index], user);
    }
    return values;
}

Placer::Places Placer::naturalPlaces(const ValueIds& values, SiteId user) {
    Places places;
    std::ranges::transform(values, std::back_inserter(places),
                           [&](ValueId value) { return naturalPlace(value, user); });
    return places;
}

void Placer::op(const Node& node) {
    Node placed = withInputs(node, mapped(node.inputs));
    const bool isView = opDef(node.op).kind == OpKind::View;
    if (isView || node.op == OpCode::Stack) {
        placed.place = naturalPlace(placed.inputs[0], node.site);
        Placement& placement = sites()[node.site].placement;
        placement.used = placed.place;
        if (isView && placed.place != placement.target) {
            placement.reason = "it moves no data, so it stays where its input lies";
        }
    } else {
        placed.place = record(node.site, decide(node, placed.inputs));
    }
    for (std::size_t index = 0; index < (isView ? 1 : placed.inputs.size()); ++index) {
        if (const std::optional<Place> place = placeOfInput(node, index, placed.place)) {
            placed.inputs[index] = fetch(placed.inputs[index], *place, node.site);
        }
    }
    const Places places(node.outputs.size(), placed.place);
    finish(node, std::move(placed), places);
}

bool computesCounter(const Node& node, const ValueTable& values) {
    const auto isCounter = [&](ValueId value) { return isCounterType(values.type(value)); };
    return opDef(node.op).kind == OpKind::Pointwise && std::ranges::all_of(node.inputs, isCounter) &&
           isCounter(node.outputs[0]);
}

Graph placeOps(const Graph& graph, const Program& program, SiteTable& sites, const DeviceSet& devices,
               Steering steering) {
    return withoutUnusedHelpers(Placer(graph, program, sites, devices, steering).run());
}

} // namespace opscope

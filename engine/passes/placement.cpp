#include "engine/passes/placement.h"

#include "engine/passes/rewriter.h"
#include "engine/streams/stream_traits.h"
#include "kernels/device/device_ops.h"
#include "kernels/ops/op_table.h"

#include <algorithm>
#include <map>
#include <optional>

namespace opscope {
namespace {

using Places = std::vector<Place>;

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

class Placer final : public Rewriter {
public:
    Placer(const Graph& graph, const Program& program, SiteTable& sites, const DeviceSet& devices, Steering steering)
        : Rewriter(graph, sites), m_program(program), m_devices(devices), m_isHostSteering(steering == Steering::Host) {
    }

private:
    /// What is known about a new value.
    struct Origin {
        SiteId site{};
        std::size_t depth = 0;
        std::shared_ptr<const Constant> constant;
        std::map<Place, ValueId> copies;
    };

    void rewriteNodes(const Block& block) override {
        if (&block == &source().root) {
            placeSources();
        }
        Rewriter::rewriteNodes(block);
    }

    /// The root's args are bound again, to where their nodes ask to be.
    void placeSources() {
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

    void rewrite(const Node& node) override {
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

    struct Decision {
        Place place = Place::Host;
        std::string reason;
        bool isFallback = false;
    };

    Place targetOf(SiteId site) const { return sites()[site].placement.target; }
    Place placeOf(ValueId value) { return builder().values()[value].place; }
    bool isConstant(ValueId value) { return m_origins.at(value).constant != nullptr; }

    /// A site that was never going to leave the host keeps the reason for that.
    Place record(SiteId site, const Decision& decision) {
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

    Decision decideByDType(SiteId site, bool usesFloat64) const {
        const Place target = targetOf(site);
        if (target != Place::Host && usesFloat64 && !m_devices.accelerator(target).traits().hasFloat64) {
            return {Place::Host, m_devices.device(target).name() + " has no float64", true};
        }
        return {target};
    }

    bool usesFloat64(const Node& outer) const {
        return containsNode(outer, [&](const Node& node) {
            const auto isFloat64 = [&](ValueId value) { return oldValues().type(value).dtype == DType::Float64; };
            return std::ranges::any_of(node.inputs, isFloat64) || std::ranges::any_of(node.outputs, isFloat64) ||
                   std::ranges::any_of(node.captures, isFloat64);
        });
    }

    Decision decide(const Node& node, const ValueIds& inputs) {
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

    /// Where a value that enters or leaves a body lies: where it is, unless it is a constant, which can be anywhere.
    Place naturalPlace(ValueId value, SiteId user) {
        if (!isConstant(value)) {
            return placeOf(value);
        }
        const TensorType& type = builder().type(value);
        const bool staysOnHost = m_isHostSteering && isCounterType(type);
        return staysOnHost ? Place::Host : decideByDType(user, type.dtype == DType::Float64).place;
    }

    ValueIds add(Node node, std::vector<ValueInfo> outputs, const Places& places) {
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

    void finish(const Node& old, Node placed, const Places& places) {
        bind(old.outputs, add(std::move(placed), infosOf(old.outputs), places));
    }

    /// The value at this place, for the op at `user`.
    ValueId fetch(ValueId value, Place place, SiteId user) {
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
            return add({.op = OpCode::Copy, .site = site, .inputs = {source}, .place = place},
                       {builder().values()[value]}, {place})[0];
        });
        m_origins[moved] = {origin.site, origin.depth, nullptr, {{from, value}}};
        return m_origins[value].copies[place] = moved;
    }

    ValueIds fetchAll(ValueIds values, const Places& places, SiteId user) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            values[index] = fetch(values[index], places[index], user);
        }
        return values;
    }

    Places naturalPlaces(const ValueIds& values, SiteId user) {
        Places places;
        std::ranges::transform(values, std::back_inserter(places),
                               [&](ValueId value) { return naturalPlace(value, user); });
        return places;
    }

    void op(const Node& node) {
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

    /// A host_call or a generated kernel, all of which is in one place.
    void closed(const Node& node) {
        const Decision decision = node.op == OpCode::HostCall
                                      ? Decision{Place::Host, "a host call cannot leave the host"}
                                      : decideByDType(node.site, usesFloat64(node));
        record(node.site, decision);
        for (const Block& body : node.bodies) {
            forEachNode(body, [&](const Node& inner) { record(inner.site, decision); });
        }
        const auto fetchHere = [&](const ValueIds& old) {
            return fetchAll(mapped(old), Places(old.size(), decision.place), node.site);
        };
        Node placed = withInputs(node, fetchHere(node.inputs));
        placed.place = decision.place;
        const Rebinding captures(*this, node.captures, fetchHere(node.captures));
        placed.bodies = copyBodies(node);
        finish(node, std::move(placed), Places(node.outputs.size(), decision.place));
    }

    ValueIds newArgs(const Block& old, const Places& places) {
        ValueIds args = cloneValues(old.args);
        for (std::size_t index = 0; index < args.size(); ++index) {
            builder().values().setPlace(args[index], places[index]);
        }
        return args;
    }

    /// The leading outputs go to `places`. The others stay where they are, which is added to `places`.
    Block body(const Block& old, const ValueIds& args, Places& places, SiteId owner) {
        return builder().block(args, [&] {
            for (const ValueId arg : args) {
                m_origins[arg] = {owner, builder().depth()};
            }
            const ValueIds outputs = inlineBody(old, args);
            const Places natural = naturalPlaces(outputs, owner);
            places.insert(places.end(), natural.begin() + std::ssize(places), natural.end());
            return fetchAll(outputs, places, owner);
        });
    }

    Block test(const Node& loop, const ValueIds& args) {
        Places places{m_isHostSteering || loop.op == OpCode::BatchedWhile ? Place::Host : targetOf(loop.site)};
        return body(loop.bodies[0], args, places, loop.site);
    }

    /// A map, a scan, a while loop or data.reduce. Sliced tensors go to the node's device whole. A carried value lives
    /// where its steps leave it, so that it crosses over once and not on each step.
    void loop(const Node& node) {
        constexpr int kMostTrials = 3;
        const std::size_t carried = node.loop.carried;
        const Block& step = node.bodies.back();
        Node placed = withInputs(node, mapped(node.inputs));
        placed.place = targetOf(node.site);
        Places argPlaces = naturalPlaces(placed.inputs, node.site);
        for (std::size_t index = carried; index < argPlaces.size(); ++index) {
            argPlaces[index] =
                decideByDType(node.site, builder().type(placed.inputs[index]).dtype == DType::Float64).place;
        }
        std::optional<Block> stream;
        if (node.op == OpCode::DataReduce) {
            Places parts;
            stream = body(node.bodies[0], {}, parts, node.site);
            argPlaces.insert(argPlaces.end(), parts.begin(), parts.end());
        }
        ValueIds args;
        Places outputPlaces;
        for (int trial = 1;; ++trial) {
            args = newArgs(step, argPlaces);
            outputPlaces.assign(argPlaces.begin(),
                                argPlaces.begin() + static_cast<std::ptrdiff_t>(trial == kMostTrials ? carried : 0));
            placed.bodies = {body(step, args, outputPlaces, node.site)};
            if (std::ranges::equal(std::span(outputPlaces).first(carried), std::span(argPlaces).first(carried))) {
                break;
            }
            std::copy_n(outputPlaces.begin(), carried, argPlaces.begin());
        }
        if (node.op == OpCode::While) {
            placed.bodies.insert(placed.bodies.begin(), test(node, args));
        } else if (stream) {
            placed.bodies.insert(placed.bodies.begin(), std::move(*stream));
        }
        placed.inputs = fetchAll(placed.inputs, argPlaces, node.site);
        finish(node, std::move(placed), outputPlaces);
    }

    /// A call, or a cond, whose first branch decides where the outputs lie.
    void branches(const Node& node) {
        Node placed = withInputs(node, mapped(node.inputs));
        placed.place = targetOf(node.site);
        const Places inputPlaces = node.op == OpCode::Call ? naturalPlaces(placed.inputs, node.site)
                                                           : Places{m_isHostSteering ? Place::Host : placed.place};
        placed.inputs = fetchAll(placed.inputs, inputPlaces, node.site);
        Places outputPlaces;
        for (const Block& old : node.bodies) {
            placed.bodies.push_back(body(old, newArgs(old, inputPlaces), outputPlaces, node.site));
        }
        finish(node, std::move(placed), outputPlaces);
    }

    /// The host sorts the rows by their tests, and the node's device moves them.
    void batched(const Node& node) {
        const Place place = record(node.site, decideByDType(node.site, usesFloat64(node)));
        Places inputPlaces(node.inputs.size(), place);
        if (node.op == OpCode::BatchedCond) {
            inputPlaces[0] = Place::Host;
        }
        Node placed = withInputs(node, fetchAll(mapped(node.inputs), inputPlaces, node.site));
        placed.place = place;
        Places outputPlaces(node.outputs.size(), place);
        const Places argPlaces(node.inputs.size(), place);
        const ValueIds args = newArgs(node.bodies[0], argPlaces);
        if (node.op == OpCode::BatchedWhile) {
            placed.bodies = {test(node, args), body(node.bodies[1], args, outputPlaces, node.site)};
        } else {
            placed.bodies = {body(node.bodies[0], args, outputPlaces, node.site),
                             body(node.bodies[1], newArgs(node.bodies[1], argPlaces), outputPlaces, node.site)};
        }
        finish(node, std::move(placed), outputPlaces);
    }

    /// What a node that stays on the host reads from outside is fetched for it, as its threads could not do that.
    ValueIds capturesFor(const Node& node) {
        const ValueIds captures = mapped(node.captures);
        return targetOf(node.site) == Place::Host ? fetchAll(captures, Places(captures.size(), Place::Host), node.site)
                                                  : captures;
    }

    void sweep(const Node& node) {
        const Rebinding captures(*this, node.captures, capturesFor(node));
        loop(node);
    }

    void collect(const Node& node) {
        Node placed = withInputs(node, {});
        Places parts;
        placed.bodies = {body(node.bodies[0], {}, parts, node.site)};
        placed.place = followElements(node.site, parts[0]);
        finish(node, std::move(placed), parts);
    }

    Place followElements(SiteId site, Place place) {
        return record(site, {place, place == targetOf(site) ? "" : "it stays where its elements lie"});
    }

    /// Elements stay where they are made. Only bodies, data.slices and data.prefetch take them to another device.
    void stage(const Node& node) {
        const auto& detail = node.detailAs<StageDetail>();
        const Rebinding captures(*this, node.captures, capturesFor(node));
        const auto asked = [&](ValueId value) {
            return decideByDType(node.site, builder().type(value).dtype == DType::Float64).place;
        };
        Node placed = withInputs(node, mapped(node.inputs));
        Places inputs;
        for (ValueId& input : placed.inputs) {
            if (inputs.size() >= detail.inputParts) {
                input = fetch(input, node.op == OpCode::DataSlices ? asked(input) : Place::Host, node.site);
            }
            inputs.push_back(placeOf(input));
        }
        Places outputs(node.op == OpCode::DataFilter ? 1 : 0, Place::Host);
        for (const Block& old : node.bodies) {
            placed.bodies.push_back(body(old, newArgs(old, inputs), outputs, node.site));
        }
        if (node.bodies.empty() || node.op == OpCode::DataFilter) {
            outputs = inputs;
            outputs.resize(node.outputs.size(), Place::Host);
        }
        if (node.op == OpCode::DataPrefetch && !detail.givesPaths) {
            std::ranges::transform(placed.inputs, outputs.begin(), asked);
        }
        placed.place = followElements(node.site, outputs[0]);
        finish(node, std::move(placed), outputs);
    }

    const Program& m_program;
    const DeviceSet& m_devices;
    bool m_isHostSteering;
    std::map<ValueId, Origin> m_origins;
};

} // namespace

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

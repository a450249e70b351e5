#include "engine/passes/placer.h"
#include "engine/streams/stage_detail.h"

#include <algorithm>
#include <optional>

namespace opscope {

void Placer::closed(const Node& node) {
    const Decision decision = node.op == OpCode::HostCall ? Decision{Place::Host, "a host call cannot leave the host"}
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

ValueIds Placer::newArgs(const Block& old, const Places& places) {
    ValueIds args = cloneValues(old.args);
    for (std::size_t index = 0; index < args.size(); ++index) {
        builder().values().setPlace(args[index], places[index]);
    }
    return args;
}

Block Placer::body(const Block& old, const ValueIds& args, Places& places, SiteId owner) {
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

Block Placer::test(const Node& loop, const ValueIds& args) {
    Places places{m_isHostSteering || loop.op == OpCode::BatchedWhile ? Place::Host : targetOf(loop.site)};
    return body(loop.bodies[0], args, places, loop.site);
}

void Placer::loop(const Node& node) {
    constexpr int kMostTrials = 3;
    const std::size_t carried = node.loop.carried;
    const Block& step = node.bodies.back();
    Node placed = withInputs(node, mapped(node.inputs));
    placed.place = targetOf(node.site);
    Places argPlaces = naturalPlaces(placed.inputs, node.site);
    for (std::size_t index = carried; index < argPlaces.size(); ++index) {
        argPlaces[index] = decideByDType(node.site, builder().type(placed.inputs[index]).dtype == DType::Float64).place;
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

void Placer::branches(const Node& node) {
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

void Placer::batched(const Node& node) {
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

ValueIds Placer::capturesFor(const Node& node) {
    const ValueIds captures = mapped(node.captures);
    return targetOf(node.site) == Place::Host ? fetchAll(captures, Places(captures.size(), Place::Host), node.site)
                                              : captures;
}

void Placer::sweep(const Node& node) {
    const Rebinding captures(*this, node.captures, capturesFor(node));
    loop(node);
}

void Placer::collect(const Node& node) {
    Node placed = withInputs(node, {});
    Places parts;
    placed.bodies = {body(node.bodies[0], {}, parts, node.site)};
    placed.place = followElements(node.site, parts[0]);
    finish(node, std::move(placed), parts);
}

Place Placer::followElements(SiteId site, Place place) {
    return record(site, {place, place == targetOf(site) ? "" : "it stays where its elements lie"});
}

void Placer::stage(const Node& node) {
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

} // namespace opscope

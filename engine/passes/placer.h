#pragma once

#include "engine/passes/placement.h"
#include "engine/passes/rewriter.h"

#include <map>

namespace opscope {

/// The pass behind placeOps.
class Placer final : public Rewriter {
public:
    Placer(const Graph& graph, const Program& program, SiteTable& sites, const DeviceSet& devices, Steering steering)
        : Rewriter(graph, sites), m_program(program), m_devices(devices), m_isHostSteering(steering == Steering::Host) {
    }

private:
    using Places = std::vector<Place>;

    /// What is known about a new value.
    struct Origin {
        SiteId site{};
        std::size_t depth = 0;
        std::shared_ptr<const Constant> constant;
        std::map<Place, ValueId> copies;
    };

    void rewriteNodes(const Block& block) override;
    /// The root's args are bound again, to where their nodes ask to be.
    void placeSources();
    void rewrite(const Node& node) override;

    struct Decision {
        Place place = Place::Host;
        std::string reason;
        bool isFallback = false;
    };

    Place targetOf(SiteId site) const { return sites()[site].placement.target; }
    Place placeOf(ValueId value) { return builder().values()[value].place; }
    bool isConstant(ValueId value) { return m_origins.at(value).constant != nullptr; }

    /// A site that was never going to leave the host keeps the reason for that.
    Place record(SiteId site, const Decision& decision);
    Decision decideByDType(SiteId site, bool usesFloat64) const;
    bool usesFloat64(const Node& outer) const;
    Decision decide(const Node& node, const ValueIds& inputs);
    /// Where a value that enters or leaves a body lies: where it is, unless it is a constant, which can be anywhere.
    Place naturalPlace(ValueId value, SiteId user);
    ValueIds add(Node node, std::vector<ValueInfo> outputs, const Places& places);
    void finish(const Node& old, Node placed, const Places& places);
    /// The value at this place, for the op at `user`.
    ValueId fetch(ValueId value, Place place, SiteId user);
    ValueIds fetchAll(ValueIds values, const Places& places, SiteId user);
    Places naturalPlaces(const ValueIds& values, SiteId user);
    void op(const Node& node);

    // In place_bodies.cpp.
    /// A host_call or a generated kernel, all of which is in one place.
    void closed(const Node& node);
    ValueIds newArgs(const Block& old, const Places& places);
    /// The leading outputs go to `places`. The others stay where they are, which is added to `places`.
    Block body(const Block& old, const ValueIds& args, Places& places, SiteId owner);
    Block test(const Node& loop, const ValueIds& args);
    /// A map, a scan, a while loop or data.reduce. Sliced tensors go to the node's device whole. A carried value lives
    /// where its steps leave it, so that it crosses over once and not on each step.
    void loop(const Node& node);
    /// A call, or a cond, whose first branch decides where the outputs lie.
    void branches(const Node& node);
    /// The host sorts the rows by their tests, and the node's device moves them.
    void batched(const Node& node);
    /// What a node that stays on the host reads from outside is fetched for it, as its threads could not do that.
    ValueIds capturesFor(const Node& node);
    void sweep(const Node& node);
    void collect(const Node& node);
    Place followElements(SiteId site, Place place);
    /// Elements stay where they are made. Only bodies, data.slices and data.prefetch take them to another device.
    void stage(const Node& node);

    const Program& m_program;
    const DeviceSet& m_devices;
    bool m_isHostSteering;
    std::map<ValueId, Origin> m_origins;
};

} // namespace opscope

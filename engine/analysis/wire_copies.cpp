#include "engine/analysis/wire_copies.h"

#include "engine/edit/paths.h"

#include <algorithm>

namespace opscope {
namespace {

/// A wire with the nodes at its ends. A body's args and outputs count as its owner's, as they do in a trace.
struct Link {
    std::string from;
    std::string to;
    Inlet inlet;
};

std::vector<Link> linksOf(const Workload& workload) {
    const auto ownerOf = [&](const std::string& graph) { return graph.empty() ? graph : ownerPathOf(workload, graph); };
    std::vector<Link> links;
    for (const Wire& wire : wiresOf(workload)) {
        const std::string from = nodePath(wire.from.graph, wire.from.name);
        links.push_back({findNode(workload, from) != nullptr ? from : ownerOf(wire.from.graph),
                         wire.to.kind == Inlet::Kind::NodePort ? wire.to.path : ownerOf(wire.to.path), wire.to});
    }
    return links;
}

template <class Test>
const Link* firstOf(const std::vector<Link>& links, const Test& test) {
    const auto found = std::ranges::find_if(links, test);
    return found == links.end() ? nullptr : &*found;
}

/// With data on the host, a call uploads its sources and downloads its outputs. Those rows name only that node.
const Link* boundaryLink(const std::vector<Link>& links, const OpRecord& copy) {
    if (copy.op == "download") {
        return firstOf(links, [&](const Link& link) { return link.from == copy.node && link.to.empty(); });
    }
    const bool isSource = std::ranges::count(links, copy.node, &Link::to) == 0;
    return firstOf(links, [&](const Link& link) { return isSource && link.from == copy.node; });
}

/// Passes take bodies apart and join nodes, so the two nodes of a copy need not be those of any one wire.
const Link* innerLink(const std::vector<Link>& links, const OpRecord& copy) {
    const auto leaves = [&](const Link& link) { return link.from == copy.source; };
    const auto arrives = [&](const Link& link) { return link.to == copy.node; };
    const auto headsThere = [&](const Link& link) {
        return !link.to.empty() && (isWithin(copy.node, link.to) || isWithin(link.to, copy.node));
    };
    const Link* link = firstOf(links, [&](const Link& each) { return leaves(each) && arrives(each); });
    link = link ? link : firstOf(links, [&](const Link& each) { return leaves(each) && headsThere(each); });
    if (link == nullptr && std::ranges::count_if(links, arrives) == 1) {
        link = firstOf(links, arrives);
    }
    return link ? link : firstOf(links, leaves);
}

} // namespace

std::map<Inlet, WireCopies> copiesOnWires(const Workload& workload, const std::vector<OpRecord>& ops) {
    const std::vector<Link> links = linksOf(workload);
    std::map<Inlet, WireCopies> copies;
    for (const OpRecord& op : ops) {
        if (op.kind != "transfer" || op.calls == 0 || op.source == op.node) {
            continue;
        }
        if (const Link* link = op.source.empty() ? boundaryLink(links, op) : innerLink(links, op)) {
            copies[link->inlet].count += op.calls;
            copies[link->inlet].bytes += op.bytes;
        }
    }
    return copies;
}

} // namespace opscope

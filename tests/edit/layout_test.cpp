#include "engine/edit/edits.h"
#include "engine/edit/flows.h"
#include "engine/edit/follow_streams.h"
#include "engine/edit/geometry.h"
#include "engine/edit/layout.h"
#include "engine/edit/looks.h"
#include "engine/edit/names.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/siblings.h"
#include "engine/edit/wires.h"
#include "engine/errors.h"
#include "engine/workload/examples.h"
#include "engine/workload/workload_file.h"
#include "kernels/ops/op_table.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <random>

namespace opscope {
namespace {

bool holds(const Box& outer, const Box& inner) {
    return outer.x <= inner.x && outer.y <= inner.y && inner.right() <= outer.right() &&
           inner.bottom() <= outer.bottom();
}

/// No two nodes of a graph overlap, and each lies inside its body.
bool isTidy(const GraphGeometry& graph, bool isBody = false) {
    for (const NodeGeometry& node : graph.nodes) {
        const auto overlapsIt = [&](const NodeGeometry& other) { return node.box.overlaps(other.box); };
        const auto fitsIn = [&](const GraphGeometry& body) { return holds(node.box, body.box) && isTidy(body, true); };
        if (std::ranges::count_if(graph.nodes, overlapsIt) > 1 || (isBody && !holds(graph.box, node.box)) ||
            !std::ranges::all_of(node.bodies, fitsIn)) {
            return false;
        }
    }
    return true;
}

Workload placedExample() {
    Workload workload = builtInExamples().front().workload;
    placeNodes(workload);
    return workload;
}

TEST(Layout, OfEveryCaseIsTidyAndKeepsItsMeaning) {
    int count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator("tests/cases")) {
        if (entry.path().extension() == ".json") {
            Workload workload = loadWorkload(entry.path());
            placeNodes(workload);
            EXPECT_TRUE(isTidy(geometryOf(workload))) << entry.path();
            EXPECT_TRUE(computesTheSame(workload, loadWorkload(entry.path()))) << entry.path();
            ++count;
        }
    }
    EXPECT_GT(count, 20);
}

TEST(Layout, OfEveryExampleIsTidy) {
    for (Example example : builtInExamples()) {
        placeNodes(example.workload);
        EXPECT_TRUE(isTidy(geometryOf(example.workload))) << example.key;
    }
}

TEST(Layout, RunsAChainLevelFromLeftToRight) {
    const GraphGeometry geometry = geometryOf(placedExample());
    const NodeGeometry& source = geometry.nodes.at(0);
    const NodeGeometry& map = geometry.nodes.at(1);
    EXPECT_LT(source.box.right(), map.box.x);
    EXPECT_LT(map.box.right(), geometry.box.x);
    EXPECT_EQ(source.outlets.front().y, map.inlets.front().y);
    EXPECT_EQ(source.outlets.front().y, geometry.outputs.front().y);
}

TEST(Layout, LeavesPlacedNodesWhereTheyAre) {
    Workload workload = builtInExamples().front().workload;
    nodeAt(workload, "x").pos = {30, 40};
    placeNodes(workload);
    EXPECT_EQ(nodeAt(workload, "x").pos, Position(30, 40));
    EXPECT_TRUE(isTidy(geometryOf(workload)));
}

TEST(Layout, GrowsABodyRoundANodeThatIsMovedPastItsCorner) {
    Workload workload = placedExample();
    const Box before = geometryOf(workload).nodes.at(1).bodies.front().nodes.front().box;
    moveNodes(workload, {"y/z"}, {-10, -70});
    const GraphGeometry geometry = geometryOf(workload);
    const Box after = geometry.nodes.at(1).bodies.front().nodes.front().box;
    EXPECT_EQ(Position(after.x, after.y), Position(before.x - 10, before.y - 70));
    EXPECT_TRUE(isTidy(geometry));
}

TEST(Layout, MovesANodeOnceWhenItsContainerMovesToo) {
    Workload both = placedExample();
    Workload outer = both;
    moveNodes(both, {"y/z", "y"}, {5, 5});
    moveNodes(outer, {"y"}, {5, 5});
    EXPECT_EQ(both, outer);
}

TEST(Layout, MakesRoomForAContainerThatGrows) {
    Workload before = placedExample();
    addNode(before, "", "relu", freePosition(before, ""));
    Workload after = before;
    addNode(after, "y", "relu", freePosition(after, "y"));
    ASSERT_FALSE(isTidy(geometryOf(after)));
    makeRoom(before, after);
    EXPECT_TRUE(isTidy(geometryOf(after)));
}

TEST(Layout, KeepsANewNodeOffTheOthers) {
    Workload workload = placedExample();
    for (int count = 0; count < 3; ++count) {
        settleNodes(workload, siblingsAt(workload, {addNode(workload, "y", "relu", {})}), Position{10, 10});
    }
    EXPECT_TRUE(isTidy(geometryOf(workload)));
}

/// Everything that an edit can aim at.
struct Targets {
    std::vector<std::string> graphs;
    std::vector<std::string> nodes;
    std::vector<Outlet> outlets;
    /// The names of specs, as their bodies see them.
    std::vector<Outlet> slices;
    std::vector<Inlet> inlets;

    void collect(const DrawnGraph& graph, const std::string& path) {
        graphs.push_back(path);
        for (const std::string& name : namesDefinedBy(graph)) {
            outlets.push_back({path, name});
        }
        for (std::size_t index = 0; index <= graph.outputs.size(); ++index) {
            inlets.push_back({Inlet::Kind::GraphOutput, path, index});
        }
        for (const DrawnNode& node : graph.nodes) {
            nodes.push_back(nodePath(path, node.id));
            for (std::size_t index = 0; index < inputPorts(node).size(); ++index) {
                inlets.push_back({Inlet::Kind::NodePort, nodePath(path, node.id), index});
            }
            for (const DrawnGraph& body : node.bodies) {
                for (const std::string& name : slicedNames(node)) {
                    slices.push_back({bodyPath(nodePath(path, node.id), body.role), name});
                }
                collect(body, bodyPath(nodePath(path, node.id), body.role));
            }
        }
    }
};

/// Found by peeling off the nodes that read no other, which is not how connectWire decides.
bool hasCycle(const DrawnGraph& graph) {
    DrawnGraph rest = graph;
    for (std::size_t round = 0; round < graph.nodes.size(); ++round) {
        const auto ready = std::ranges::find_if(rest.nodes, [&](const DrawnNode& node) {
            return std::ranges::none_of(namesReadBy(node), [&](const auto& name) { return findChild(rest, name); });
        });
        if (ready == rest.nodes.end() || std::ranges::any_of(ready->bodies, hasCycle)) {
            return true;
        }
        rest.nodes.erase(ready);
    }
    return false;
}

class RandomEditor {
public:
    /// Most new nodes are of the `favourites`.
    RandomEditor(unsigned seed, std::vector<const char*> favourites)
        : m_random(seed), m_favourites(std::move(favourites)) {}

    void edit(Workload& workload) {
        Targets targets;
        targets.collect(workload.graph, "");
        switch (targets.nodes.empty() ? 0 : m_random() % 10) {
        case 0:
        case 1:
            addNode(workload, pick(targets.graphs), pickOp(), {});
            break;
        case 2:
            removeNode(workload, pick(targets.nodes));
            break;
        case 3:
            disconnectWire(workload, pick(targets.inlets));
            break;
        case 4:
            rename(workload, pick(targets.outlets));
            break;
        default:
            std::ranges::copy(targets.slices, std::back_inserter(targets.outlets));
            connect(workload, {pick(targets.outlets), pick(targets.inlets)});
        }
    }

    int connections = 0;

private:
    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[m_random() % choices.size()];
    }

    std::string_view pickOp() {
        const OpDef& op = opTable()[m_random() % opTable().size()];
        return op.isDrawable() && m_random() % 2 == 0 ? op.name : pick(m_favourites);
    }

    /// Few names, so that they often hide one another.
    void rename(Workload& workload, const Outlet& outlet) {
        const Workload before = workload;
        const std::string name = pick<const char*>({"a", "b", "n"});
        if (namesReadBy({.bodies = {workload.graph}}).contains(name)) {
            return; // Renaming to an unknown name that is read somewhere rightly adds wires.
        }
        renameInGraph(workload, outlet.graph, outlet.name, name);
        EXPECT_EQ(wiresOf(workload).size(), wiresOf(before).size());
    }

    void connect(Workload& workload, const Wire& wire) {
        connectWire(workload, wire);
        ++connections;
        EXPECT_TRUE(std::ranges::any_of(wiresOf(workload), [&](const Wire& made) {
            return made.from == wire.from && made.to.path == wire.to.path;
        }));
    }

    std::mt19937 m_random;
    std::vector<const char*> m_favourites;
};

/// How many bodies have a known stream. Each must have an arg for each part.
int expectArgsFitParts(const Workload& workload) {
    Targets targets;
    targets.collect(workload.graph, "");
    const Flows flows(workload);
    int count = 0;
    for (const std::string& path : targets.nodes) {
        const DrawnNode& node = *findNode(workload, path);
        const std::size_t parts = takesElements(node) ? flows.into(node, 0).parts.size() : 0;
        if (parts > 0) {
            ++count;
            EXPECT_GE(node.bodies.front().args.size(), carriedCount(node) + parts) << path;
        }
    }
    return count;
}

TEST(RandomEdits, NeverMakeACycleOrAFileThatCannotBeReadBack) {
    const std::vector<const char*> control{"expr", "map", "while", "cond"};
    const std::vector<const char*> pipelines{"data.range",      "data.slices", "data.files",   "data.map",
                                             "data.interleave", "data.reduce", "data.collect", "mapspec"};
    int connections = 0;
    int fittedBodies = 0;
    for (unsigned seed = 0; seed < 80; ++seed) {
        SCOPED_TRACE(seed);
        RandomEditor editor(seed, seed % 2 == 0 ? control : pipelines);
        Workload workload = blankWorkload();
        for (int step = 0; step < 80; ++step) {
            const Workload before = workload;
            try {
                editor.edit(workload);
                followStreams(before, workload);
            } catch (const InputError&) {
                ASSERT_EQ(workload, before) << "a refused edit must change nothing";
            }
            ASSERT_FALSE(hasCycle(workload.graph)) << formatWorkload(before) << formatWorkload(workload);
            fittedBodies += expectArgsFitParts(workload);
        }
        tidyLayout(workload);
        EXPECT_TRUE(isTidy(geometryOf(workload)));
        EXPECT_EQ(parseWorkload(formatWorkload(workload)), workload);
        connections += editor.connections;
    }
    EXPECT_GT(connections, 600);
    EXPECT_GT(fittedBodies, 5);
}

} // namespace
} // namespace opscope

#pragma once

#include "engine/store/session.h"

namespace opscope {

enum class Cause : std::uint8_t {
    Dispatch,
    GraphBuilding,
    Compile,
    Launch,
    Sync,
    Transfer,
    HostCall,
    Placement,
    VectorizeFallback,
    Memory,
    TooSmall,
    Bottleneck,
    Lock,
    Ordering,
    Executor,
    Storage,
    Noise,
};

/// "graph_building".
std::string_view causeName(Cause cause);
/// "Building the graph".
std::string_view causeTitle(Cause cause);

/// Sets an attribute of a drawn node, or with the key "op" its op. Null removes the attribute.
struct NodeEdit {
    std::string node;
    std::string key;
    JsonValue value;
};

/// A change that may remove a cause. What is empty or 0 stays as the point has it.
struct Remedy {
    /// Such as "Set parallel to 4 on decode".
    std::string text;
    std::vector<NodeEdit> edits;
    std::string strategy;
    std::string device;
    int threads = 0;
    std::string data;
};

struct Finding {
    Cause cause{};
    /// The path of a drawn node, or in an imported trace a host op. Empty if it is the call as a whole.
    std::string node;
    /// The part of the point's time that it accounts for. 0 for what lies outside the call, such as noise.
    double share = 0;
    /// The evidence, in a sentence or two.
    std::string text;
    std::optional<Remedy> remedy;
    PointId point{};
};

/// Makes the remedy's edits. Throws InputError if a node is gone.
void applyEdits(const Remedy& remedy, Workload& workload);
/// What identifies the point once the remedy has changed how it runs.
Point pointAfter(const Remedy& remedy, const Point& before);

} // namespace opscope

#pragma once

#include "engine/workload/json_value.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// Parameter names and their values: integers, floats, booleans or words.
using Params = JsonObject;

struct SweepAxis {
    std::string param;
    JsonList values;

    bool operator==(const SweepAxis&) const = default;
};

/// Every combination of the axes' values is measured.
using Sweep = std::vector<SweepAxis>;

struct Position {
    double x = 0;
    double y = 0;

    bool operator==(const Position&) const = default;
};

struct DrawnNode;

/// The workload's own graph, or a body.
struct DrawnGraph {
    /// The key that holds a body: "body", "then" or "else". Empty for the workload's own graph.
    std::string role;
    std::vector<std::string> args;
    std::vector<DrawnNode> nodes;
    std::vector<std::string> outputs;
    /// Keys that start with "x_".
    JsonObject extensions;

    bool operator==(const DrawnGraph&) const = default;
};

/// A node as the user wrote it. It may well be wrong: only the checker says.
struct DrawnNode {
    std::string id;
    std::string op;
    /// References, numbers and booleans. Null is an input that has no wire yet.
    JsonList inputs;
    std::string label;
    std::optional<Position> pos;
    /// Every other key but the bodies, so also `device`, keys that start with "x_", and misspelt ones.
    JsonObject attributes;
    std::vector<DrawnGraph> bodies;

    bool operator==(const DrawnNode&) const = default;
};

struct Workload {
    std::string name;
    std::string notes;
    Params params;
    Sweep sweep;
    DrawnGraph graph;
    /// The absolute folder that its paths are relative to, which is that of its file and is not saved in it. Empty for
    /// the working folder.
    std::string folder;

    bool operator==(const Workload&) const = default;
};

/// "y" or "y.1", taken apart.
struct Reference {
    std::string name;
    int output = 0;

    bool operator==(const Reference&) const = default;
};

std::optional<Reference> parseReference(std::string_view text);
/// Whether the text can be an id, an arg or a parameter: an identifier that is no keyword.
bool isValidName(std::string_view text);

/// A node's path is its id after the path of its graph. That is "" for the workload's own graph, "y" for the body of
/// node y, and "c/then" or "c/else" for a branch of node c. So nodes have paths such as "x", "y/z" and "c/then/z".
std::string nodePath(std::string_view graphPath, std::string_view id);
std::string bodyPath(std::string_view ownerPath, std::string_view role);

} // namespace opscope

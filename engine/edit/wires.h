#pragma once

#include "engine/workload/workload.h"

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// Where a wire starts: an output of a node, or one of the shownArgs(), of the graph at `graph`.
struct Outlet {
    std::string graph;
    std::string name;
    int output = 0;

    auto operator<=>(const Outlet&) const = default;
};

/// Where a wire ends.
struct Inlet {
    enum class Kind : std::uint8_t {
        NodePort,    ///< `path` is a node's and `index` counts its inputPorts()
        GraphOutput, ///< `path` is a graph's and `index` counts its outputs; one past the last adds an output
    };

    Kind kind = Kind::NodePort;
    std::string path;
    std::size_t index = 0;

    auto operator<=>(const Inlet&) const = default;
};

struct Wire {
    Outlet from;
    Inlet to;

    bool operator==(const Wire&) const = default;
};

struct InputPort {
    enum class Kind : std::uint8_t {
        Operand, ///< an entry of `inputs`
        Name,    ///< a name that the node's formula or spec reads
        Spare,   ///< a wire to it adds an operand, a term to the formula, or a name to the spec
    };

    Kind kind = Kind::Operand;
    std::string label;
    /// A reference, a literal, or null.
    JsonValue value;

    std::optional<Reference> reference() const;
};

/// Operands first, so that a port's index is also its index in `inputs`.
std::vector<InputPort> inputPorts(const DrawnNode& node);
/// Which of the shownArgs() of the node's body stands for what enters by a port.
std::optional<std::size_t> argFedBy(const DrawnNode& node, std::size_t port);

/// As resolve(), but also for an output that the node does not have.
std::optional<Outlet> findDefinition(const Workload& workload, std::string_view graphPath, const Reference& reference);
/// What a reference means inside a graph. Nothing for a parameter or an unknown name.
std::optional<Outlet> resolve(const Workload& workload, std::string_view graphPath, const Reference& reference);
std::vector<Wire> wiresOf(const Workload& workload);

/// Why the wire cannot be made, or nothing if it can. Dtypes and shapes are left to the checker.
std::optional<std::string> whyNotConnect(const Workload& workload, const Wire& wire);
/// Replaces whatever the inlet held. Throws InputError with the reason of whyNotConnect.
void connectWire(Workload& workload, const Wire& wire);
/// A formula gets an unknown name in place of the one that it read, so the port stays.
void disconnectWire(Workload& workload, const Inlet& inlet);
/// Moves the end of a wire.
void reconnectWire(Workload& workload, const Wire& wire, const Inlet& newEnd);

/// Drops the unplugged outputs that no later output's number depends on.
void dropUnpluggedOutputs(DrawnGraph& graph);

} // namespace opscope

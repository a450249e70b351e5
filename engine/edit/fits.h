#pragma once

#include "engine/edit/wires.h"

// What fits where, dtypes and shapes included. Each `inspection` is that of the workload as it stands.

namespace opscope {

struct Inspection;
struct OpDef;

/// As whyNotConnect(), or else what the checker would then say against the node at the wire's end. A fault that the
/// wire causes further on, or in a formula that is still growing, is no reason: that is work in progress.
std::optional<std::string> whyNotFit(const Workload& workload, const Inspection& inspection, const Wire& wire);

/// The ops of which a new node can take the value.
std::vector<const OpDef*> opsThatTake(const Workload& workload, const Inspection& inspection, const Outlet& outlet);
/// The ops of which a new node gives the kind of value that the inlet takes.
std::vector<const OpDef*> opsThatFeed(const Workload& workload, const Inlet& inlet);

/// Wires the outlet to the port for the node's data, unless that cannot take it.
void connectToNewNode(Workload& workload, const Outlet& outlet, const std::string& path);
/// Every port without a wire that the outlet could go to, dtypes and shapes aside.
std::vector<Inlet> freeInletsFor(const Workload& workload, const Outlet& outlet);

} // namespace opscope

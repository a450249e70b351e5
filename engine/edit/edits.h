#pragma once

#include "engine/workload/workload.h"

#include <string>
#include <string_view>
#include <vector>

// Edits name their target by path, and throw InputError with the reason where they refuse. An edit may leave the
// workload faulty, as work in progress is: the checker says so.

namespace opscope {

/// No nodes, and a swept size `n` for the first source to use.
Workload blankWorkload();

/// Adds a node with a fresh id, its required attributes and, if its op has one, a working body. Returns its path.
std::string addNode(Workload& workload, std::string_view graphPath, std::string_view opName, Position position);
/// Unplugs whatever read the node.
void removeNode(Workload& workload, std::string_view path);
/// Renames a node or an arg of the graph. References follow.
void renameInGraph(Workload& workload, std::string_view graphPath, const std::string& name, const std::string& newName);

/// Null removes the attribute. A reader has either a `path` or an input, so setting one removes the other.
void setAttribute(Workload& workload, std::string_view path, std::string_view key, JsonValue value);
void setInput(Workload& workload, std::string_view path, std::size_t index, JsonValue value);
/// A body gains or loses the matching arg, and a loop the matching output. What a data.range gains or loses is its
/// start.
void appendInput(Workload& workload, std::string_view path, JsonValue value);
void removeLastInput(Workload& workload, std::string_view path);
/// With as many names as before, each arg is renamed and references follow.
void setArgs(Workload& workload, std::string_view graphPath, const std::vector<std::string>& args);
void setOutputs(Workload& workload, std::string_view graphPath, const std::vector<std::string>& outputs);

/// Adds the parameter if it is new. Null removes it, with its sweep.
void setParam(Workload& workload, const std::string& name, JsonValue value);
/// No values take the parameter out of the sweep.
void setSweep(Workload& workload, const std::string& param, JsonList values);

} // namespace opscope

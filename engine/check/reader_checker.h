#pragma once

#include "engine/check/op_checker.h"

/// Everything here throws OperandError or InputError.
namespace opscope {

class RecordFormat;

/// The path of an existing file, from a node's `path` and the workload's folder.
std::string resolveFile(const std::string& folder, const std::string& path);
/// The files that match a pattern, sorted. There is at least one.
std::vector<std::string> matchFiles(const std::string& folder, const std::string& pattern);

/// For data.csv, data.tfrecord and data.sql.
std::shared_ptr<const RecordFormat> recordFormatOf(const OpDef& op, const Attributes& attributes, const Scope& scope,
                                                   const Params& params);

/// Adds an npy or csv node to the block that is being built.
ValueId checkFileSource(OpChecker& ops, const OpDef& op, const Attributes& attributes, const Origin& origin);

} // namespace opscope

#pragma once

#include "engine/store/session_file.h"

namespace opscope {

/// Stores a trace of PyTorch's profiler as a session with one point, unless the database has that trace already. An
/// empty `name` stands for the file's. Throws InputError, and stores nothing, if the file is no such trace.
ImportedSession importTrace(const std::filesystem::path& database, const std::filesystem::path& file,
                            const std::string& name = {});

} // namespace opscope

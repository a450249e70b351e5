#pragma once

#include <filesystem>

namespace opscope::relay {

/// Answers requests on the standard streams with workers of `program`. When the input closes it ends them, even in
/// the middle of a round, and removes the files that it was sent.
void serve(const std::filesystem::path& program);

} // namespace opscope::relay

#pragma once

#include <cstdint>

namespace opscope {

/// How long the calling thread has run on a processor. Each reading is a system call.
std::int64_t threadProcessorNs();
/// The same, summed over all threads of this process.
std::int64_t processProcessorNs();

} // namespace opscope

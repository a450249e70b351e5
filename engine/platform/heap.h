#pragma once

#include <cstddef>

namespace opscope {

/// By default, whether malloc gives a freed block back to the system follows the blocks that it has seen before. A
/// call's page faults would then depend on which points were measured earlier.
void fixHeapThresholds();

/// Asks for huge pages, which cost fewer faults and fewer misses of the address cache.
void preferHugePages(void* memory, std::size_t bytes);

} // namespace opscope

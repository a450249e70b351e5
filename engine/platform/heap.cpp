#include "engine/platform/heap.h"

#include <memory>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace opscope {

void fixHeapThresholds() {
#ifdef M_MMAP_THRESHOLD
    // The most that glibc raises its own threshold to.
    constexpr int kLargestKeptBlock = 32 << 20;
    mallopt(M_MMAP_THRESHOLD, kLargestKeptBlock);
    mallopt(M_TRIM_THRESHOLD, 8 * kLargestKeptBlock);
#endif
}

void preferHugePages(void* memory, std::size_t bytes) {
    static const auto pageBytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    if (std::align(pageBytes, pageBytes, memory, bytes) != nullptr) {
        madvise(memory, bytes / pageBytes * pageBytes, MADV_HUGEPAGE);
    }
}

} // namespace opscope

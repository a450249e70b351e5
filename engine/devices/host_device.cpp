#include "engine/devices/host_device.h"

#include "engine/platform/heap.h"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace opscope {
namespace {

class HostDevice final : public Device {
public:
    HostDevice() { fixHeapThresholds(); }

    const std::string& name() const override { return m_name; }

    /// aligned_alloc asks the heap for more than it gives back, so a freed block does not serve the next of its size,
    /// and each call would meet fresh pages. Here the block's own address lies in front of the aligned one.
    void* allocate(std::size_t bytes, bool isLongLived) override {
        // A small kernel gains less from whole cache lines than the larger block would cost.
        constexpr std::size_t kCacheLine = 64;
        constexpr std::size_t kAlwaysAligned = 16384;
        const std::size_t alignment = isLongLived || bytes >= kAlwaysAligned ? kCacheLine : alignof(std::max_align_t);
        // Whole lines, so that two threads' buffers share none.
        auto* block = static_cast<std::byte*>(std::malloc(alignment + ((bytes + alignment) & ~(alignment - 1))));
        if (block == nullptr) {
            return nullptr;
        }
        std::byte* memory = block + alignment - (reinterpret_cast<std::uintptr_t>(block) & (alignment - 1));
        std::memcpy(memory - sizeof block, static_cast<const void*>(&block), sizeof block);
        // Such a block holds a whole huge page wherever it starts.
        constexpr std::size_t kWorthHugePages = std::size_t{4} << 20U;
        if (bytes >= kWorthHugePages) {
            preferHugePages(memory, bytes);
        }
        return memory;
    }

    void release(void* memory) override {
        void* block = nullptr;
        std::memcpy(static_cast<void*>(&block), static_cast<std::byte*>(memory) - sizeof block, sizeof block);
        std::free(block);
    }

private:
    std::string m_name{kHostDeviceName};
};

} // namespace

Device& hostDevice() {
    static HostDevice device;
    return device;
}

} // namespace opscope

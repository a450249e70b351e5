#include "engine/devices/host_device.h"

#include "engine/platform/heap.h"

#include <cstdlib>

namespace opscope {
namespace {

class HostDevice final : public Device {
public:
    HostDevice() { fixHeapThresholds(); }

    const std::string& name() const override { return m_name; }

    void* allocate(std::size_t bytes, bool isLongLived) override {
        // Aligned blocks bypass malloc's per-thread cache, which costs more than a small kernel gains from them.
        constexpr std::size_t kCacheLine = 64;
        constexpr std::size_t kAlwaysAligned = 16384;
        if (!isLongLived && bytes < kAlwaysAligned) {
            return std::malloc(bytes + 1);
        }
        void* memory = std::aligned_alloc(kCacheLine, (bytes / kCacheLine + 1) * kCacheLine);
        // Such a block holds a whole huge page wherever it starts.
        constexpr std::size_t kWorthHugePages = std::size_t{4} << 20U;
        if (memory != nullptr && bytes >= kWorthHugePages) {
            preferHugePages(memory, bytes);
        }
        return memory;
    }

    void release(void* memory) override { std::free(memory); }

private:
    std::string m_name{kHostDeviceName};
};

} // namespace

Device& hostDevice() {
    static HostDevice device;
    return device;
}

} // namespace opscope

#include "engine/devices/host_device.h"

#include <cstdlib>

namespace opscope {
namespace {

class HostDevice final : public Device {
public:
    const std::string& name() const override { return m_name; }

    void* allocate(std::size_t bytes, bool isLongLived) override {
        // Aligned blocks bypass malloc's per-thread cache, which costs more than a small kernel gains from them.
        constexpr std::size_t kCacheLine = 64;
        constexpr std::size_t kAlwaysAligned = 16384;
        if (!isLongLived && bytes < kAlwaysAligned) {
            return std::malloc(bytes + 1);
        }
        return std::aligned_alloc(kCacheLine, (bytes / kCacheLine + 1) * kCacheLine);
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

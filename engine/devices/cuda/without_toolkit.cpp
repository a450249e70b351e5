#include "engine/devices/cuda/cuda_backend.h"

// Takes the place of every other source in this folder where the CUDA Toolkit's headers are missing.
#ifdef OPSCOPE_WITHOUT_CUDA

namespace opscope {
namespace {

constexpr const char* kReason = "this copy of Opscope was built without the CUDA Toolkit (13.0 or later)";

class AbsentBackend final : public Backend {
public:
    void list(DeviceList& list) override { list.unavailable.push_back({"cuda", kReason}); }
    std::unique_ptr<Accelerator> open(const DeviceInfo& /*device*/) override { throw Unavailable(kReason); }
};

} // namespace

std::unique_ptr<Backend> makeCudaBackend() {
    return std::make_unique<AbsentBackend>();
}

std::unique_ptr<Backend> makeCudaBackend(const CudaLibraryPaths& /*paths*/) {
    return makeCudaBackend();
}

} // namespace opscope

#endif

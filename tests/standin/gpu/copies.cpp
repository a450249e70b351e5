// The driver's entry points for memory and copies.

#include "tests/standin/gpu/gpu.h"

#include <cstring>

using namespace opscope::standin;

namespace {

std::uintptr_t allocate(Memory& memory, std::size_t bytes) {
    requireSafeFromCapture();
    require(bytes > 0, Rule::EmptyAllocation, CUDA_ERROR_INVALID_VALUE, "0 bytes cannot be allocated");
    const bool fits = &memory == &gpu().pinned || bytes <= gpu().machine.memoryBytes - memory.usedBytes();
    const std::uintptr_t address = fits ? memory.allocate(bytes) : 0;
    if (address == 0) {
        throw Refusal(CUDA_ERROR_OUT_OF_MEMORY);
    }
    ++gpu().counts.allocations;
    return address;
}

/// The driver may wait for queued work first, but does not promise to. So this does not.
void release(Memory& memory, std::uintptr_t address) {
    requireSafeFromCapture();
    require(memory.release(address), Rule::BadHandle, CUDA_ERROR_INVALID_VALUE, "no live allocation starts here");
}

/// One end of a copy. It is checked when the copy is queued, and again when it runs.
struct End {
    std::uintptr_t address = 0;
    /// Null for pageable memory.
    const Memory* memory = nullptr;

    void check(std::size_t bytes) const {
        if (memory != nullptr) {
            requireBlock(*memory, address, bytes);
        }
    }
};

End onDevice(CUdeviceptr address) {
    return {address, &gpu().device};
}

End onHost(const void* pointer) {
    const std::uintptr_t address = addressOf(pointer);
    require(pointer != nullptr && !gpu().device.owns(address), Rule::OutOfBounds, CUDA_ERROR_INVALID_VALUE,
            "the host's end is not host memory");
    return {address, gpu().pinned.owns(address) ? &gpu().pinned : nullptr};
}

/// `staged` keeps alive what `from` points to.
void queueCopy(CUstream stream, End to, End from, std::size_t bytes, const std::shared_ptr<void>& staged = {}) {
    to.check(bytes);
    from.check(bytes);
    submit(stream, {.type = CU_GRAPH_NODE_TYPE_MEMCPY,
                    .run =
                        [to, from, bytes, staged] {
                            to.check(bytes);
                            from.check(bytes);
                            std::memcpy(pointerTo(to.address), pointerTo(from.address), bytes);
                        },
                    .touchesPageableMemory = to.memory == nullptr || from.memory == nullptr,
                    .footprint = {{to.address, from.address}, from.memory != &gpu().device}});
}

} // namespace

CUresult cuMemAlloc(CUdeviceptr* dptr, size_t bytesize) {
    return serve(__func__, Needs::Context, [&] { *dptr = allocate(gpu().device, bytesize); });
}

CUresult cuMemFree(CUdeviceptr dptr) {
    return serve(__func__, Needs::Context, [&] { release(gpu().device, dptr); });
}

CUresult cuMemHostAlloc(void** pp, size_t bytesize, unsigned /*flags*/) {
    return serve(__func__, Needs::Context, [&] { *pp = pointerTo(allocate(gpu().pinned, bytesize)); });
}

CUresult cuMemFreeHost(void* p) {
    return serve(__func__, Needs::Context, [&] { release(gpu().pinned, addressOf(p)); });
}

/// Pageable memory is read before the call returns, unless it is captured; pinned memory only when the copy runs.
CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void* srcHost, size_t byteCount, CUstream hStream) {
    return serve(__func__, Needs::Context, [&] {
        End from = onHost(srcHost);
        std::shared_ptr<std::string> staged;
        if (from.memory == nullptr && !streamOf(hStream)->capture) {
            staged = std::make_shared<std::string>(static_cast<const char*>(srcHost), byteCount);
            from.address = addressOf(staged->data());
        }
        queueCopy(hStream, onDevice(dstDevice), from, byteCount, staged);
        ++gpu().counts.uploads;
    });
}

CUresult cuMemcpyDtoHAsync(void* dstHost, CUdeviceptr srcDevice, size_t byteCount, CUstream hStream) {
    return serve(__func__, Needs::Context, [&] {
        queueCopy(hStream, onHost(dstHost), onDevice(srcDevice), byteCount);
        ++gpu().counts.downloads;
    });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t byteCount, CUstream hStream) {
    return serve(__func__, Needs::Context, [&] {
        requireArgument(dstDevice + byteCount <= srcDevice || srcDevice + byteCount <= dstDevice, "the ranges overlap");
        queueCopy(hStream, onDevice(dstDevice), onDevice(srcDevice), byteCount);
        ++gpu().counts.deviceCopies;
    });
}

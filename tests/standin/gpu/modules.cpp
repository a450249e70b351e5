// The driver's entry points for modules and launches.

#include "tests/standin/gpu/gpu.h"
#include "tests/standin/gpu/grid.h"

#include <cstdio>
#include <cstring>

using namespace opscope::standin;

namespace {

/// The architecture and the length of the source, which follows. Like a CUBIN, an image begins with ELF's mark.
constexpr const char* kImageHeader = "\x7f"
                                     "ELF stand-in sm_%d %zu\n";
constexpr std::size_t kMostSharedBytes = 48 << 10;

std::string sourceOf(const char* image) {
    int architecture = 0;
    std::size_t length = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): makeImage wrote these numbers
    require(std::sscanf(image, kImageHeader, &architecture, &length) == 2, Rule::BadImage, CUDA_ERROR_INVALID_IMAGE,
            "this is no CUBIN");
    std::string source = std::strchr(image, '\n') + 1;
    require(source.size() == length, Rule::BadImage, CUDA_ERROR_INVALID_IMAGE, "the CUBIN is cut short");
    const Machine& machine = gpu().machine;
    require(architecture / 10 == machine.architecture / 10 && architecture <= machine.architecture, Rule::BadImage,
            CUDA_ERROR_NO_BINARY_FOR_GPU, "the CUBIN is for another architecture");
    require(machine.nvrtcVersion / 1000 <= machine.driverVersion / 1000, Rule::BadImage, CUDA_ERROR_INVALID_IMAGE,
            "the CUBIN comes from a later major version than the driver");
    return source;
}

void requireShape(const Launch& launch, unsigned sharedBytes) {
    const auto holds = [](bool condition, const char* otherwise) {
        require(condition, Rule::LaunchShape, CUDA_ERROR_INVALID_VALUE, otherwise);
    };
    const Dim3& grid = launch.grid;
    const Dim3& block = launch.block;
    holds(grid.x <= 0x7fffffff && grid.y <= 65535 && grid.z <= 65535, "the grid is too large");
    holds(block.x <= 1024 && block.y <= 1024 && block.z <= 64 && block.count() <= 1024, "the block is too large");
    holds(grid.count() > 0 && block.count() > 0, "the grid or the block is empty");
    holds(block.count() <= launch.kernel->mostThreads, "the block is larger than the kernel's launch bound");
    holds(launch.kernel->shared.bytes + sharedBytes <= kMostSharedBytes, "the block has too much shared memory");
}

const Range* findMemory(std::uintptr_t address, std::size_t bytes) {
    return (gpu().pinned.owns(address) ? gpu().pinned : gpu().device).find(address, bytes);
}

bool setConditional(std::uint64_t handle, unsigned value) {
    if (gpu().conditions == nullptr || !gpu().conditions->contains(handle)) {
        return false;
    }
    gpu().conditions->at(handle)->value = value;
    return true;
}

void requireLoaded(const Module& module) {
    require(module.isLoaded, Rule::BadHandle, CUDA_ERROR_INVALID_HANDLE, "the kernel's module has been unloaded");
}

} // namespace

std::string opscope::standin::makeImage(int architecture, const std::string& source) {
    std::string header(64, '\0');
    header.resize(std::snprintf(header.data(), header.size(), kImageHeader, architecture, source.size()));
    return header + source + '\0';
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    return serve(__func__, Needs::Context, [&] {
        requireSafeFromCapture();
        *module = gpu().modules.add(std::make_shared<Module>(Module{sourceOf(static_cast<const char*>(image))}));
    });
}

CUresult cuModuleUnload(CUmodule hmod) {
    return serve(__func__, Needs::Context, [&] {
        gpu().modules.at(hmod)->isLoaded = false;
        gpu().modules.remove(hmod);
    });
}

CUresult cuModuleGetFunction(CUfunction* hfunc, CUmodule hmod, const char* name) {
    return serve(__func__, Needs::Context, [&] {
        const std::shared_ptr<Module>& module = gpu().modules.at(hmod);
        require(module->source.find(name) != std::string::npos, Rule::BadArgument, CUDA_ERROR_NOT_FOUND,
                "the module has no such kernel");
        *hfunc = gpu().functions.add(std::make_shared<Function>(Function{module, &buildKernel(module->source, name)}));
    });
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ, unsigned blockDimX,
                        unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                        void** kernelParams, void** extra) {
    return serve(__func__, Needs::Context, [&] {
        const Function& function = *gpu().functions.at(f);
        requireLoaded(*function.module);
        Launch launch{function.kernel, {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, {}};
        requireShape(launch, sharedMemBytes);
        requireArgument(extra == nullptr && (kernelParams != nullptr || function.kernel->parameterBytes.empty()),
                        "the stand-in takes parameters only as a list");
        Footprint footprint;
        for (const std::size_t bytes : function.kernel->parameterBytes) {
            const auto* first = static_cast<const std::byte*>(kernelParams[launch.parameters.size()]);
            launch.parameters.emplace_back(first, first + bytes);
            if (bytes == sizeof(std::uintptr_t)) {
                std::memcpy(&footprint.addresses.emplace_back(), first, bytes);
            }
        }
        submit(hStream, {.type = CU_GRAPH_NODE_TYPE_KERNEL,
                         .run =
                             [launch = std::move(launch), module = function.module] {
                                 requireLoaded(*module);
                                 runGrid(launch, {findMemory, setConditional});
                             },
                         .footprint = std::move(footprint)});
        ++gpu().counts.kernelLaunches;
    });
}

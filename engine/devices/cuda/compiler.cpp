#include "engine/devices/cuda/compiler.h"

#include "engine/devices/cuda/entry_points.h"

#include <cuda.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>

namespace opscope::cuda {
namespace {

constexpr Version kFirstWithMinimalMode{12040};
constexpr Version kFirstWithOwnCache{12090};

/// Those that are too new for the driver come last, only so that the error can name them.
std::vector<std::filesystem::path> nvrtcCandidates(const LibrarySearch& search, Version driver) {
    std::vector<std::filesystem::path> paths = search.candidates(Library::Nvrtc, driver.major());
    if (constexpr Version kHeaders{CUDA_VERSION}; kHeaders.major() > driver.major()) {
        const std::vector<std::filesystem::path> newer = search.candidates(Library::Nvrtc, kHeaders.major());
        paths.insert(paths.end(), newer.begin(), newer.end());
    }
    return paths;
}

} // namespace

struct Compiler::Api {
    explicit Api(const VendorLibrary& library) {
        OPSCOPE_NVRTC(OPSCOPE_BIND_EXPORT)
        int major = 0;
        int minor = 0;
        check(nvrtcVersion(&major, &minor), "nvrtcVersion");
        version = {major * 1000 + minor * 10};
        title = fmt::format("NVRTC {} ({})", version.text(), library.path().native());
    }

    void check(nvrtcResult result, const char* call) const {
        if (result != NVRTC_SUCCESS) {
            throw RunError(fmt::format("{} failed with {}", call, nvrtcGetErrorString(result)));
        }
    }

    void requireDriver(Version driver) const {
        if (version.major() > driver.major()) {
            throw Unavailable(
                fmt::format("{} is too new for the NVIDIA driver, which is for CUDA {}; update the driver, "
                            "or install NVRTC {}",
                            title, driver.text(), driver.major()));
        }
    }

    void requireArchitecture(int architecture) const {
        int count = 0;
        check(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
        std::vector<int> known(static_cast<std::size_t>(count));
        check(nvrtcGetSupportedArchs(known.data()), "nvrtcGetSupportedArchs");
        if (std::ranges::find(known, architecture) == known.end()) {
            const bool isOld = !known.empty() && architecture < known.front();
            throw Unavailable(fmt::format("{} cannot compile for sm_{}, only for sm_{}; install {} NVRTC", title,
                                          architecture, fmt::join(known, ", sm_"), isOld ? "an older" : "a newer"));
        }
    }

    std::string log(nvrtcProgram program) const {
        std::size_t size = 0;
        check(nvrtcGetProgramLogSize(program, &size), "nvrtcGetProgramLogSize");
        std::string text(size + 1, '\0');
        check(nvrtcGetProgramLog(program, text.data()), "nvrtcGetProgramLog");
        text.resize(text.find('\0'));
        return text;
    }

    OPSCOPE_NVRTC(OPSCOPE_DECLARE_EXPORT)
    Version version;
    std::string title;
};

Compiler::Compiler(const LibrarySearch& search, Version driver, int architecture) {
    const std::string notFound =
        fmt::format("NVRTC (libnvrtc.so.{}) was not found; set CUDA_HOME to a CUDA Toolkit, or run `pip install {}`",
                    driver.major(), driver.major() == 12 ? "nvidia-cuda-nvrtc-cu12" : "nvidia-cuda-nvrtc");
    openFirst(nvrtcCandidates(search, driver), notFound, [&](const VendorLibrary& library) {
        m_api = std::make_shared<const Api>(library);
        m_api->requireDriver(driver);
        m_api->requireArchitecture(architecture);
    });
    // Without contraction a fused kernel rounds as the separate kernels do.
    m_options = {fmt::format("--gpu-architecture=sm_{}", architecture), "--std=c++17", "--fmad=false"};
    if (m_api->version >= kFirstWithMinimalMode) {
        // Spares each compile the declarations of textures and of the device runtime.
        m_options.emplace_back("--minimal");
    }
    if (m_api->version >= kFirstWithOwnCache) {
        // A hit there would pass for a compile, and looking starts the system's driver, which may not be ours.
        m_options.emplace_back("--no-cache");
    }
}

std::string Compiler::identity() const {
    return fmt::format("NVRTC {} {}", m_api->version.text(), fmt::join(m_options, " "));
}

std::string Compiler::compile(const DeviceSource& source) const {
    const Api& api = *m_api;
    nvrtcProgram program = nullptr;
    api.check(api.nvrtcCreateProgram(&program, source.text.c_str(), "kernel.cu", 0, nullptr, nullptr),
              "nvrtcCreateProgram");
    const std::unique_ptr<nvrtcProgram, decltype(api.nvrtcDestroyProgram)> owner(&program, api.nvrtcDestroyProgram);

    std::vector<const char*> options(m_options.size());
    std::ranges::transform(m_options, options.begin(), [](const std::string& option) { return option.c_str(); });
    const nvrtcResult result = api.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
    if (result != NVRTC_SUCCESS) {
        throw RunError(fmt::format("{} cannot compile the kernel {} ({}):\n{}", api.title, source.entryName,
                                   api.nvrtcGetErrorString(result), api.log(program)));
    }
    std::size_t size = 0;
    api.check(api.nvrtcGetCUBINSize(program, &size), "nvrtcGetCUBINSize");
    std::string cubin(size, '\0');
    api.check(api.nvrtcGetCUBIN(program, cubin.data()), "nvrtcGetCUBIN");
    return cubin;
}

} // namespace opscope::cuda

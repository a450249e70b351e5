// The stand-in for NVRTC, which passes the source on as the image. The real one is tried in other suites.

#include "tests/standin/gpu/gpu.h"

#include <algorithm>
#include <span>

using namespace opscope::standin;

namespace {

std::vector<int> architectures() {
    std::vector<int> known{75, 80, 86, 87, 89, 90};
    if (gpu().machine.nvrtcVersion >= 12080) {
        known.insert(known.end(), {100, 120});
    }
    if (gpu().machine.nvrtcVersion < 13000) {
        known.insert(known.begin(), {50, 60, 70});
    }
    return known;
}

nvrtcResult serveRtc(const char* name, const std::function<void()>& body) {
    switch (serve(name, Needs::Nothing, body)) {
    case CUDA_SUCCESS:
        return NVRTC_SUCCESS;
    case CUDA_ERROR_INVALID_HANDLE:
        return NVRTC_ERROR_INVALID_PROGRAM;
    default:
        return NVRTC_ERROR_INVALID_OPTION;
    }
}

/// Without `-arch=sm_XX` there is no CUBIN.
void compile(RtcProgram& program, std::span<const char* const> options) {
    for (const std::string option : options) {
        program.log = "the option " + option + " is not known";
        requireArgument(option != "--no-cache" || gpu().machine.nvrtcVersion >= 12090, program.log.c_str());
        if (const std::size_t at = option.find("=sm_"); at != std::string::npos) {
            const int architecture = std::stoi(option.substr(at + 4));
            requireArgument(std::ranges::count(architectures(), architecture) > 0, program.log.c_str());
            program.image = makeImage(architecture, program.source);
        }
    }
    program.log.clear();
}

} // namespace

const char* nvrtcGetErrorString(nvrtcResult result) {
    return result == NVRTC_SUCCESS ? "NVRTC_SUCCESS" : "an error of the stand-in";
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
    return serveRtc(__func__, [&] {
        *major = gpu().machine.nvrtcVersion / 1000;
        *minor = gpu().machine.nvrtcVersion % 1000 / 10;
    });
}

nvrtcResult nvrtcGetNumSupportedArchs(int* numArchs) {
    return serveRtc(__func__, [&] { *numArchs = static_cast<int>(architectures().size()); });
}

nvrtcResult nvrtcGetSupportedArchs(int* supportedArchs) {
    return serveRtc(__func__, [&] { std::ranges::copy(architectures(), supportedArchs); });
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* prog, const char* src, const char* /*name*/, int /*numHeaders*/,
                               const char* const* /*headers*/, const char* const* /*includeNames*/) {
    return serveRtc(__func__, [&] { *prog = gpu().programs.add(std::make_shared<RtcProgram>(RtcProgram{src})); });
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* prog) {
    return serveRtc(__func__, [&] { gpu().programs.remove(*prog); });
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char* const* options) {
    return serveRtc(__func__, [&] { compile(*gpu().programs.at(prog), std::span(options, numOptions)); });
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t* logSizeRet) {
    return serveRtc(__func__, [&] { *logSizeRet = gpu().programs.at(prog)->log.size() + 1; });
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char* log) {
    return serveRtc(__func__, [&] { *std::ranges::copy(gpu().programs.at(prog)->log, log).out = '\0'; });
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, size_t* cubinSizeRet) {
    return serveRtc(__func__, [&] { *cubinSizeRet = gpu().programs.at(prog)->image.size(); });
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char* cubin) {
    return serveRtc(__func__, [&] { std::ranges::copy(gpu().programs.at(prog)->image, cubin); });
}

#include "engine/devices/opencl/opencl_api.h"

#include "engine/errors.h"
#include "engine/platform/shared_library.h"

#include <fmt/core.h>

namespace opscope::opencl {
namespace {

std::string nameOfCode(cl_int code) {
#define OPSCOPE_NAME(name)                                                                                             \
    case name:                                                                                                         \
        return #name;
    switch (code) {
        OPSCOPE_NAME(CL_DEVICE_NOT_AVAILABLE)
        OPSCOPE_NAME(CL_COMPILER_NOT_AVAILABLE)
        OPSCOPE_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
        OPSCOPE_NAME(CL_OUT_OF_RESOURCES)
        OPSCOPE_NAME(CL_OUT_OF_HOST_MEMORY)
        OPSCOPE_NAME(CL_PROFILING_INFO_NOT_AVAILABLE)
        OPSCOPE_NAME(CL_MEM_COPY_OVERLAP)
        OPSCOPE_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        OPSCOPE_NAME(CL_INVALID_VALUE)
        OPSCOPE_NAME(CL_INVALID_COMMAND_QUEUE)
        OPSCOPE_NAME(CL_INVALID_MEM_OBJECT)
        OPSCOPE_NAME(CL_INVALID_BUILD_OPTIONS)
        OPSCOPE_NAME(CL_INVALID_KERNEL_NAME)
        OPSCOPE_NAME(CL_INVALID_ARG_INDEX)
        OPSCOPE_NAME(CL_INVALID_ARG_SIZE)
        OPSCOPE_NAME(CL_INVALID_KERNEL_ARGS)
        OPSCOPE_NAME(CL_INVALID_WORK_GROUP_SIZE)
        OPSCOPE_NAME(CL_INVALID_GLOBAL_WORK_SIZE)
        OPSCOPE_NAME(CL_INVALID_BUFFER_SIZE)
    default:
        return fmt::format("error {}", code);
    }
#undef OPSCOPE_NAME
}

template <class Function>
void bind(Function& function, const SharedLibrary& loader, const char* name) {
    function = reinterpret_cast<Function>(loader.find(name));
    if (function == nullptr) {
        throw Unavailable(fmt::format("it has no {}", name));
    }
}

} // namespace

Api loadApi(const std::string& loaderName) {
    try {
        Api api{std::make_shared<SharedLibrary>(loaderName)};
#define OPSCOPE_BIND(name) bind(api.name, *api.loader, #name);
        OPSCOPE_OPENCL_FUNCTIONS(OPSCOPE_BIND)
#undef OPSCOPE_BIND
        return api;
    } catch (const Unavailable& error) {
        throw Unavailable(fmt::format("there is no usable OpenCL loader {} ({}); install ocl-icd-libopencl1",
                                      loaderName, error.what()));
    }
}

CallError::CallError(const char* call, cl_int code)
    : std::runtime_error(fmt::format("{} failed with {}", call, nameOfCode(code))), m_code(code) {}

bool CallError::isOutOfMemory() const {
    return m_code == CL_MEM_OBJECT_ALLOCATION_FAILURE || m_code == CL_OUT_OF_HOST_MEMORY ||
           m_code == CL_OUT_OF_RESOURCES;
}

} // namespace opscope::opencl

#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <stdexcept>
#include <string>

// clang-format off
#define OPSCOPE_OPENCL_FUNCTIONS(EACH) \
    EACH(clGetPlatformIDs) EACH(clGetPlatformInfo) EACH(clGetDeviceIDs) \
    EACH(clGetDeviceInfo) EACH(clCreateContext) EACH(clReleaseContext) \
    EACH(clCreateCommandQueue) EACH(clReleaseCommandQueue) EACH(clCreateBuffer) \
    EACH(clReleaseMemObject) EACH(clCreateProgramWithSource) EACH(clCreateProgramWithBinary) \
    EACH(clBuildProgram) EACH(clGetProgramBuildInfo) EACH(clGetProgramInfo) \
    EACH(clReleaseProgram) EACH(clCreateKernel) EACH(clSetKernelArg) \
    EACH(clReleaseKernel) EACH(clEnqueueNDRangeKernel) EACH(clEnqueueWriteBuffer) \
    EACH(clEnqueueReadBuffer) EACH(clEnqueueCopyBuffer) EACH(clFlush) \
    EACH(clFinish) EACH(clWaitForEvents) EACH(clGetEventInfo) \
    EACH(clGetEventProfilingInfo) EACH(clRetainEvent) EACH(clReleaseEvent) \
    EACH(clEnqueueMapBuffer) EACH(clEnqueueUnmapMemObject) EACH(clEnqueueMarkerWithWaitList)
// clang-format on

namespace opscope {
class SharedLibrary;
}

namespace opscope::opencl {

/// The OpenCL 1.2 functions in use. They are looked up at run time, so that the program starts without OpenCL.
struct Api {
    std::shared_ptr<SharedLibrary> loader;
#define OPSCOPE_DECLARE(name) decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses): a declarator
    OPSCOPE_OPENCL_FUNCTIONS(OPSCOPE_DECLARE)
#undef OPSCOPE_DECLARE
};

/// Opens an ICD loader. Throws Unavailable, which says how to get one.
Api loadApi(const std::string& loaderName);

/// A failed call. The device knows what the code means for its user, and turns this into one of the engine's errors.
class CallError : public std::runtime_error {
public:
    CallError(const char* call, cl_int code);

    cl_int code() const { return m_code; }
    bool isOutOfMemory() const;

private:
    cl_int m_code;
};

inline void check(const char* call, cl_int code) {
    if (code != CL_SUCCESS) {
        throw CallError(call, code);
    }
}

/// One reference to a cl_mem, a cl_event or the like. Nothing could be done about a failed release.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// Calls a function that returns an object and has the error code as its last parameter.
template <class Handle, class Create, class... Arguments>
Owned<Handle> create(const char* call, cl_int (*release)(Handle), Create function, Arguments... arguments) {
    cl_int code = CL_SUCCESS;
    Owned<Handle> created(function(arguments..., &code), release);
    check(call, code);
    return created;
}

/// Calls one of the clGet...Info functions for a value of fixed size.
template <class Value, class Get, class... Arguments>
Value valueOf(const char* call, Get function, Arguments... arguments) {
    Value value{};
    check(call, function(arguments..., sizeof value, &value, nullptr));
    return value;
}

/// The same for text, which loses the spaces that drivers pad it with.
template <class Get, class... Arguments>
std::string textOf(const char* call, Get function, Arguments... arguments) {
    std::size_t length = 0;
    check(call, function(arguments..., 0, nullptr, &length));
    std::string text(length, '\0');
    check(call, function(arguments..., length, text.data(), nullptr));
    text.erase(text.find_last_not_of(std::string(" \n") + '\0') + 1);
    return text.erase(0, text.find_first_not_of(' '));
}

} // namespace opscope::opencl

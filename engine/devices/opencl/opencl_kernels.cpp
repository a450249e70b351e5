#include "engine/devices/opencl/opencl_kernels.h"

#include "engine/devices/kernel_cache.h"

#include <fmt/core.h>

namespace opscope::opencl {

Kernels::Kernels(const Api& api, cl_context context, const DeviceFacts& facts)
    : m_api(api), m_context(context), m_facts(facts) {}

cl_kernel Kernels::get(const std::shared_ptr<const DeviceSource>& source) {
    if (const auto known = m_byAddress.find(source.get()); known != m_byAddress.end()) {
        return known->second;
    }
    if (const auto known = m_byText.find(source->text); known != m_byText.end()) {
        return known->second.kernel.get();
    }
    Owned<cl_program> program = programOf(*source);
    Owned<cl_kernel> kernel =
        create("clCreateKernel", m_api.clReleaseKernel, m_api.clCreateKernel, program.get(), source->entryName.c_str());
    const auto added = m_byText.emplace(source->text, Compiled{source, std::move(program), std::move(kernel)}).first;
    return m_byAddress[source.get()] = added->second.kernel.get();
}

Owned<cl_program> Kernels::programOf(const DeviceSource& source) {
    if (m_facts.cachesItself) {
        return compile(source);
    }
    const KernelCacheEntry entry(fmt::format("\n{}\n{}\n{}", m_facts.compiler, m_facts.buildOptions, source.text),
                                 "clbin");
    if (const std::optional<std::string> binary = entry.read()) {
        if (Owned<cl_program> loaded = load(*binary)) {
            ++m_counts.cached;
            return loaded;
        }
    }
    Owned<cl_program> program = compile(source);
    if (const std::string binary = binaryOf(program.get()); !binary.empty()) {
        entry.write(binary);
    }
    return program;
}

Owned<cl_program> Kernels::compile(const DeviceSource& source) {
    const char* text = source.text.c_str();
    Owned<cl_program> program = create("clCreateProgramWithSource", m_api.clReleaseProgram,
                                       m_api.clCreateProgramWithSource, m_context, 1U, &text, nullptr);
    const cl_int code = build(program.get());
    if (code == CL_BUILD_PROGRAM_FAILURE) {
        constexpr std::size_t kMostQuoted = 1200;
        const std::string log = textOf("clGetProgramBuildInfo", m_api.clGetProgramBuildInfo, program.get(), m_facts.id,
                                       CL_PROGRAM_BUILD_LOG);
        throw RunError(fmt::format("{} could not build the kernel {}: {}", m_facts.info.name, source.entryName,
                                   log.substr(0, kMostQuoted)));
    }
    check("clBuildProgram", code);
    ++m_counts.compiled;
    return program;
}

Owned<cl_program> Kernels::load(const std::string& binary) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t length = binary.size();
    cl_int code = CL_SUCCESS;
    Owned<cl_program> program(
        m_api.clCreateProgramWithBinary(m_context, 1, &m_facts.id, &length, &bytes, nullptr, &code),
        m_api.clReleaseProgram);
    if (code != CL_SUCCESS || build(program.get()) != CL_SUCCESS) {
        program.reset();
    }
    return program;
}

cl_int Kernels::build(cl_program program) const {
    return m_api.clBuildProgram(program, 1, &m_facts.id, m_facts.buildOptions.c_str(), nullptr, nullptr);
}

std::string Kernels::binaryOf(cl_program program) const {
    std::string binary(
        valueOf<std::size_t>("clGetProgramInfo", m_api.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
    char* bytes = binary.data();
    check("clGetProgramInfo",
          m_api.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr));
    return binary;
}

} // namespace opscope::opencl

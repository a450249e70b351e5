// Compiles kernels with NVIDIA's own NVRTC, which needs no GPU. Only machine code shows an undefined function.

#include "engine/devices/cuda/compiler.h"
#include "engine/devices/cuda/condition_kernels.h"
#include "tests/cuda/kernel_sources.h"
#include "tests/cuda/real_libraries.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <regex>
#include <thread>

namespace opscope::cuda {
namespace {

using testing::HasSubstr;

constexpr std::array kArchitectures{75, 90};

Compiler compilerFor(int architecture) {
    return {LibrarySearch({.nvrtc = realLibrary(Library::Nvrtc)}), kToolkit, architecture};
}

struct Job {
    DeviceSource source;
    int architecture;
};

void expectCubin(const Job& job, const Compiler& compiler) {
    try {
        const std::string cubin = compiler.compile(job.source);
        EXPECT_TRUE(cubin.starts_with("\177ELF")) << job.source.entryName;
        EXPECT_NE(cubin.find(".text." + job.source.entryName + '\0'), std::string::npos) << job.source.entryName;
    } catch (const RunError& error) {
        ADD_FAILURE() << "sm_" << job.architecture << ": " << error.what();
    }
}

std::vector<Job> everyJob(const KernelSources& sources) {
    std::vector<Job> jobs;
    for (const auto& [text, name] : sources) {
        for (const int architecture : kArchitectures) {
            jobs.push_back({{name, text}, architecture});
        }
    }
    return jobs;
}

/// One job for each form of kernel, with the dtypes and the architectures taking turns. A broadcast is one form
/// whatever its op, since each op's formula is in its flat kernel too.
std::vector<Job> oneJobOfEachForm(const KernelSources& sources) {
    const std::regex variation("_(f32|f64|i32|i64|u8)|^.*(?=_broadcast)");
    std::map<std::string, std::vector<DeviceSource>> forms;
    for (const auto& [text, name] : sources) {
        forms[std::regex_replace(name, variation, "")].push_back({name, text});
    }
    std::vector<Job> jobs;
    for (const auto& [form, variants] : forms) {
        const std::size_t turn = jobs.size();
        jobs.push_back({variants[turn / 2 % variants.size()], kArchitectures[turn % kArchitectures.size()]});
    }
    return jobs;
}

void expectCubins(const std::vector<Job>& jobs) {
    std::map<int, Compiler> compilers;
    for (const int architecture : kArchitectures) {
        compilers.emplace(architecture, compilerFor(architecture));
    }
    EXPECT_FALSE(jobs.empty());
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> workers(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
    for (std::jthread& worker : workers) {
        worker = std::jthread([&] {
            for (std::size_t index = next++; index < jobs.size(); index = next++) {
                expectCubin(jobs[index], compilers.at(jobs[index].architecture));
            }
        });
    }
}

class Nvrtc : public testing::Test {
protected:
    void SetUp() override {
        if (realLibrary(Library::Nvrtc).empty()) {
            GTEST_SKIP() << "the toolkit's NVRTC is not installed";
        }
    }
};

TEST_F(Nvrtc, CompilesTheConditionKernels) {
    KernelSources sources;
    for (const auto& source : {loopConditionKernel(), branchConditionKernel()}) {
        sources.emplace(source->text, source->entryName);
    }
    expectCubins(everyJob(sources));
}

TEST_F(Nvrtc, CompilesTheKernelsOfEveryCase) {
    const KernelSources sources = sourcesOfWorkloads("tests/cases");
    EXPECT_THAT(sources, testing::Contains(testing::Pair(testing::_, HasSubstr("fused"))));
    expectCubins(everyJob(sources));
}

TEST_F(Nvrtc, CompilesTheLibrary) {
    // All of it takes five minutes of processor time.
    const bool wantsAll = std::getenv("OPSCOPE_ALL_KERNELS") != nullptr;
    const KernelSources sources = sourcesOfLibrary();
    expectCubins(wantsAll ? everyJob(sources) : oneJobOfEachForm(sources));
}

TEST_F(Nvrtc, ReportsAnUndefinedFunctionWithItsLog) {
    const DeviceSource source{"broken", R"(__device__ int nowhere();
extern "C" __global__ void broken(int* out) { *out = nowhere(); })"};
    EXPECT_THAT([&] { compilerFor(90).compile(source); },
                testing::ThrowsMessage<RunError>(testing::AllOf(HasSubstr("kernel broken"), HasSubstr("nowhere"))));
}

TEST_F(Nvrtc, EachArchitectureHasItsOwnCodeAndItsOwnPlaceInTheCache) {
    EXPECT_NE(compilerFor(75).identity(), compilerFor(90).identity());
    EXPECT_NE(compilerFor(75).compile(*loopConditionKernel()), compilerFor(90).compile(*loopConditionKernel()));
}

} // namespace
} // namespace opscope::cuda

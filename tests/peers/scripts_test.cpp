// Runs emitted scripts in the real frameworks.

#include "engine/check/lower.h"
#include "engine/platform/files.h"
#include "engine/workload/examples.h"
#include "engine/workload/params.h"
#include "engine/workload/workload_file.h"
#include "tests/conformance/outcome.h"
#include "tests/frameworks/cases.h"
#include "tests/peers/peers.h"
#include "tests/properties/random_workload.h"
#include "tests/properties/seeds.h"
#include "tests/stream_properties/random_pipeline.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace opscope {
namespace {

class InFramework : public testing::TestWithParam<std::string> {};

TEST_P(InFramework, EachCaseGivesItsExpectedValues) {
    std::set<std::string> left = valueCases();
    for (const std::string& name : valueCases()) {
        const Workload workload = loadWorkload(kCasesFolder / (name + ".json"));
        const auto program = lower(workload, workload.params);
        for (const Way* way : waysOf(GetParam(), patternOf(*program))) {
            SCOPED_TRACE(name + " as " + way->series());
            if (const std::optional<ScriptOutputs> outputs = outputsOfScript(*program, *way)) {
                expectOutputs(outputs->views, readExpected(kCasesFolder / (name + ".expected")));
                left.erase(name);
            }
        }
    }
    const std::set<std::string> sweeps{"streams/mapspec-processes-disk", "streams/mapspec-sweep"};
    if (GetParam() == "tensorflow") {
        EXPECT_EQ(left, (std::set<std::string>{*sweeps.begin(), *sweeps.rbegin(), "streams/sql"}));
    } else if (GetParam() == "pipefunc") {
        EXPECT_TRUE(std::ranges::none_of(sweeps, [&](const std::string& name) { return left.contains(name); }));
    }
}

/// OPSCOPE_CASES may name another folder of workloads.
TEST_P(InFramework, FurtherWorkloadsGiveWhatTheEngineGives) {
    const char* other = std::getenv("OPSCOPE_CASES");
    int expressed = 0;
    for (const std::filesystem::path& path :
         std::filesystem::directory_iterator(other ? other : "tests/peers/workloads")) {
        if (path.extension() == ".json") {
            SCOPED_TRACE(path);
            expressed += expectEnginesOutputs(loadWorkload(path), GetParam());
        }
    }
    EXPECT_GT(expressed, 0);
}

TEST_P(InFramework, TheExamplesGiveWhatTheEngineGives) {
    int expressed = 0;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator("resources/examples")) {
        if (path.extension() == ".json") {
            SCOPED_TRACE(path);
            Workload workload = loadWorkload(path);
            workload.params = expandSweep(workload).front();
            expressed += expectEnginesOutputs(workload, GetParam());
        }
    }
    EXPECT_GT(expressed, 0);
}

TEST_P(InFramework, RandomWorkloadsGiveWhatTheEngineGives) {
    int expressed = 0;
    for (const int seed : test::seeds(8)) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        expressed += expectEnginesOutputs(test::randomWorkload(seed), GetParam());
    }
    EXPECT_GT(expressed, 0);
}

INSTANTIATE_TEST_SUITE_P(, InFramework, testing::Values("tensorflow", "jax", "torch", "numpy", "pipefunc"),
                         [](const auto& test) { return test.param; });

TEST(InTensorFlow, RandomPipelinesGiveWhatTheEngineGives) {
    int expressed = 0;
    for (const int seed : test::seeds(12)) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        expressed += expectEnginesOutputs(test::randomPipeline(seed, test::Order::Fixed), "tensorflow");
    }
    EXPECT_GT(expressed, 0);
}

} // namespace
} // namespace opscope

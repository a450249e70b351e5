#include "engine/workload/workload_file.h"
#include "kernels/ops/op_table.h"
#include "tests/properties/agreement.h"
#include "tests/properties/random_workload.h"
#include "tests/properties/seeds.h"

#include <gtest/gtest.h>

#include <set>

namespace opscope::test {
namespace {

constexpr int kSeeds = 300;
/// Each fused kernel costs a run of the C compiler.
constexpr int kFusedSeeds = 30;

using PlannedStrategies = testing::TestWithParam<int>;
using FusedStrategy = testing::TestWithParam<int>;
INSTANTIATE_TEST_SUITE_P(Random, PlannedStrategies, testing::ValuesIn(seeds(kSeeds)), seedName);
INSTANTIATE_TEST_SUITE_P(Random, FusedStrategy, testing::ValuesIn(seeds(kFusedSeeds)), seedName);

TEST_P(PlannedStrategies, AgreeWithEager) {
    expectAgreement(GetParam(), {Strategy::Eager, Strategy::Graph, Strategy::Retrace, Strategy::Vectorized});
}

TEST_P(FusedStrategy, AgreesWithEager) {
    expectAgreement(GetParam(), {Strategy::Fused});
}

void collectOps(const DrawnGraph& graph, std::set<std::string, std::less<>>& ops) {
    for (const DrawnNode& node : graph.nodes) {
        ops.insert(node.op);
        for (const DrawnGraph& body : node.bodies) {
            collectOps(body, ops);
        }
    }
}

/// Strategies that all failed would agree too.
TEST(RandomWorkloads, SeldomFail) {
    int failures = 0;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
        failures += succeeds(randomWorkload(seed)) ? 0 : 1;
    }
    EXPECT_GT(failures, 0);
    EXPECT_LT(failures, kSeeds / 10);
}

TEST(RandomWorkloads, UseEveryTensorOpAndSurviveSaving) {
    std::set<std::string, std::less<>> ops;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
        const Workload workload = randomWorkload(seed);
        collectOps(workload.graph, ops);
        const std::string text = formatWorkload(workload);
        EXPECT_EQ(formatWorkload(parseWorkload(text)), text) << "seed " << seed;
    }
    for (const OpDef& op : opTable()) {
        // Streams and sweeps have random workloads of their own, in tests/stream_properties.
        const bool isPipelineOp = op.kind == OpKind::Stage || op.kind == OpKind::Sink || op.kind == OpKind::MapSpec ||
                                  op.kind == OpKind::FileSource;
        EXPECT_TRUE(!op.isDrawable() || isPipelineOp || ops.contains(op.name)) << "no recipe makes " << op.name;
    }
}

} // namespace
} // namespace opscope::test

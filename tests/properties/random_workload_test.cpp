// To try other seeds, set OPSCOPE_SEEDS to a range such as 1000-5000, or to one seed.

#include "engine/errors.h"
#include "engine/workload/workload_file.h"
#include "kernels/ops/op_table.h"
#include "tests/properties/agreement.h"
#include "tests/properties/random_workload.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

namespace opscope::test {
namespace {

constexpr int kSeeds = 300;
/// Each fused kernel costs a run of the C compiler.
constexpr int kFusedSeeds = 30;

auto seeds(int defaultCount) {
    const char* setting = std::getenv("OPSCOPE_SEEDS");
    if (setting == nullptr) {
        return testing::Range(0, defaultCount);
    }
    const std::string range = setting;
    return testing::Range(std::stoi(range), std::stoi(range.substr(range.find('-') + 1)) + 1);
}

std::string seedName(const testing::TestParamInfo<int>& info) {
    return "seed" + std::to_string(info.param);
}

bool disagrees(const Workload& workload, Strategy strategy) {
    try {
        return findDisagreement(workload, strategy).has_value();
    } catch (const Error&) {
        return false;
    }
}

void expectAgreement(int seed, std::initializer_list<Strategy> strategies) {
    const Workload workload = randomWorkload(static_cast<std::uint64_t>(seed));
    try {
        for (const Strategy strategy : strategies) {
            if (const auto difference = findDisagreement(workload, strategy)) {
                const Workload small =
                    shrink(workload, [&](const Workload& tried) { return disagrees(tried, strategy); });
                FAIL() << "seed " << seed << ", " << *difference << "\nShrunk, "
                       << findDisagreement(small, strategy).value_or("it no longer fails") << '\n'
                       << formatWorkload(small);
            }
        }
    } catch (const std::exception& error) {
        FAIL() << "seed " << seed << " does not run: " << error.what() << '\n' << formatWorkload(workload);
    }
}

using PlannedStrategies = testing::TestWithParam<int>;
using FusedStrategy = testing::TestWithParam<int>;
INSTANTIATE_TEST_SUITE_P(Random, PlannedStrategies, seeds(kSeeds), seedName);
INSTANTIATE_TEST_SUITE_P(Random, FusedStrategy, seeds(kFusedSeeds), seedName);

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

TEST(RandomWorkloads, UseEveryOpAndSurviveSaving) {
    std::set<std::string, std::less<>> ops;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
        const Workload workload = randomWorkload(seed);
        collectOps(workload.graph, ops);
        const std::string text = formatWorkload(workload);
        EXPECT_EQ(formatWorkload(parseWorkload(text)), text) << "seed " << seed;
    }
    for (const OpDef& op : opTable()) {
        EXPECT_TRUE(!op.isDrawable() || ops.contains(op.name)) << "no recipe makes " << op.name;
    }
}

} // namespace
} // namespace opscope::test

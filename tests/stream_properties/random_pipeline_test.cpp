#include "engine/workload/workload_file.h"
#include "kernels/ops/op_table.h"
#include "tests/engine/prepared.h"
#include "tests/properties/seeds.h"
#include "tests/stream_properties/judge.h"

#include <gmock/gmock.h>

namespace opscope::test {
namespace {

using enum Strategy;
using testing::ElementsAre;

class RandomPipeline : public testing::TestWithParam<int> {
protected:
    static void expectOnTheHost(Order order) {
        std::vector<Setting> settings;
        for (const Strategy strategy : {Eager, Retrace, Graph, Vectorized}) {
            settings.push_back({strategy, 1 + (GetParam() + static_cast<int>(strategy)) % 4});
        }
        expectNoFault(GetParam(), order, settings);
    }
};

TEST_P(RandomPipeline, EqualsTheReference) {
    expectOnTheHost(Order::Fixed);
}

TEST_P(RandomPipeline, ShufflesAsTheSerialOneDoes) {
    expectOnTheHost(Order::Shuffled);
}

TEST_P(RandomPipeline, OnlyPermutesWhereOrderIsFree) {
    expectOnTheHost(Order::Permuted);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomPipeline, testing::ValuesIn(seeds(100)), seedName);

/// These have fewer seeds, as they compile kernels.
class CompiledPipeline : public testing::TestWithParam<int> {
protected:
    static Order order() { return static_cast<Order>(GetParam() % 3); }
};

TEST_P(CompiledPipeline, HoldsUnderFused) {
    expectNoFault(GetParam(), order(), {{Fused}});
}

TEST_P(CompiledPipeline, HoldsOnOpenCl) {
    expectNoFault(GetParam(), order(), {{GetParam() % 2 == 0 ? Graph : Vectorized, 2, "opencl:0"}});
}

INSTANTIATE_TEST_SUITE_P(Seeds, CompiledPipeline, testing::ValuesIn(seeds(9)), seedName);

TEST(Generator, DrawsEveryStageAndBothOutcomes) {
    std::string drawn;
    int failing = 0;
    for (int seed = 0; seed < 100; ++seed) {
        const Workload workload = randomPipeline(seed, Order::Shuffled);
        drawn += formatWorkload(workload);
        failing += reference::evaluate(workload) ? 0 : 1;
    }
    for (const OpDef& op : opTable()) {
        if (op.category == "Stream stages" || op.category == "Stream sinks") {
            EXPECT_NE(drawn.find(op.name), std::string::npos) << op.name;
        }
    }
    EXPECT_THAT(failing, testing::AllOf(testing::Gt(0), testing::Lt(30)));
}

/// The example of tf.data's own documentation.
TEST(Reference, InterleavesAsTfDataDoes) {
    const Workload workload = workloadOf(R"(
        {"id": "r", "op": "data.range", "inputs": [1, 6]},
        {"id": "i", "op": "data.interleave", "inputs": ["r"], "cycle": 2, "block": 4, "body": {"args": ["x"], "nodes": [
          {"id": "next", "op": "add", "inputs": ["x", 1]},
          {"id": "one", "op": "data.range", "inputs": ["x", "next"]},
          {"id": "six", "op": "data.repeat", "inputs": ["one"], "count": 6}], "outputs": ["six"]}},
        {"id": "y", "op": "data.collect", "inputs": ["i"]})");
    EXPECT_THAT(reference::stack(reference::evaluate(workload).value().at(0)).values,
                ElementsAre(1, 1, 1, 1, 2, 2, 2, 2, 1, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 3, 3, 4, 4, 5, 5, 5, 5, 5, 5));
}

} // namespace
} // namespace opscope::test

// No other device captures loops and branches, so this is where replay meets random workloads.

#include "tests/properties/seeds.h"
#include "tests/standin/backend/machine.h"

namespace opscope::standin {
namespace {

/// Each new kernel costs a run of the compiler.
constexpr int kSeeds = 8;

using OnTheStandIn = testing::TestWithParam<int>;
INSTANTIATE_TEST_SUITE_P(Random, OnTheStandIn, testing::ValuesIn(test::seeds(kSeeds)), test::seedName);

TEST_P(OnTheStandIn, ReplayAgreesWithTheHost) {
    test::expectAgreement(GetParam(), {Strategy::Replay}, kDevice);
}

TEST_P(OnTheStandIn, FusedAgreesWithTheHost) {
    test::expectAgreement(GetParam(), {Strategy::Fused}, kDevice);
}

} // namespace
} // namespace opscope::standin

#include "tests/opencl/prefetch_checks.h"

namespace opscope {
namespace {

TEST(Prefetch, UploadsEachPartOnce) {
    for (const Strategy strategy : test::kHostStrategies) {
        SCOPED_TRACE(strategyName(strategy));
        test::Prepared prepared(test::prefetchingWorkload(), {.strategy = strategy, .device = "opencl:0"});
        test::expectPrefetchedOnce(prepared);
    }
}

} // namespace
} // namespace opscope

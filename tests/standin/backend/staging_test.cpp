// Uploads beside the main stream, as a prefetch to the device makes them.

#include "tests/opencl/prefetch_checks.h"
#include "tests/opencl/staging_rounds.h"
#include "tests/standin/backend/machine.h"

namespace opscope::standin {
namespace {

TEST(Staging, FeedsAConsumerAndIsTracedWithCuptiOrWithEvents) {
    test::expectStagedAndTraced(openAccelerator(kDevice));
    CudaLibraryPaths libraries = allLibraries();
    libraries.cupti.clear();
    useMachine({}, libraries);
    test::expectStagedAndTraced(openAccelerator(kDevice));
}

TEST(Staging, UploadsAnySize) {
    test::expectStagedAtAnySize(openAccelerator(kDevice));
}

/// The stand-in runs work only when it is waited for, so this also shows that an upload leaves the main stream alone.
TEST(Staging, IsCaughtOverwritingASlotThatWasNotWaitedFor) {
    {
        const std::unique_ptr<Accelerator> device = openPrivately();
        const std::unique_ptr<StagingQueue> staging = device->openStagingQueue();
        void* slot = device->allocate(1, false);
        device->copy({}, device->allocate(1, false), slot, 1);
        staging->markLastRead(0);
        EXPECT_THROW(staging->upload({}, slot, "x", 1), DeviceLost);
        EXPECT_THAT(takeViolations(), testing::ElementsAre(testing::Field(&Violation::rule, Rule::StreamRace)));
    }
    useMachine({});
}

TEST(Prefetch, UploadsEachPartOnce) {
    for (const StrategyInfo& info : strategies()) {
        SCOPED_TRACE(info.name);
        test::Prepared prepared(test::prefetchingWorkload(), {.strategy = info.strategy, .device = kDevice});
        test::expectPrefetchedOnce(prepared);
        // A graph that is built anew uploads the formula's constant anew.
        const int constants = info.strategy == Strategy::Retrace ? 1 : 0;
        EXPECT_EQ(countsOfACall(prepared).uploads, (test::kPrefetchedRows * test::kPrefetchedParts) + constants);
    }
}

} // namespace
} // namespace opscope::standin

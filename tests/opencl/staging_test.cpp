// Uploads beside the main queue, as a prefetch to the device makes them.

#include "engine/platform/shared_library.h"
#include "tests/opencl/fixture.h"
#include "tests/opencl/staging_rounds.h"

namespace opscope {
namespace {

TEST(Staging, FeedsAConsumerAndIsTraced) {
    test::expectStagedAndTraced(openAccelerator(kOpenClDevice));
}

TEST(Staging, UploadsAnySize) {
    test::expectStagedAtAnySize(openAccelerator(kOpenClDevice));
}

/// A device whose main queue is stuck at a copy out of `source`, which holds 1, until the test lets it go.
class HeldQueue : public testing::Test {
protected:
    void SetUp() override {
        opencl::Api api = realApi();
        api.clEnqueueCopyBuffer = [](cl_command_queue queue, cl_mem from, cl_mem to, std::size_t fromOffset,
                                     std::size_t toOffset, std::size_t bytes, cl_uint, const cl_event*,
                                     cl_event* event) {
            cl_context context = nullptr;
            OPSCOPE_FIND(clGetCommandQueueInfo)(queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                                                static_cast<void*>(&context), nullptr);
            s_gate = OPSCOPE_FIND(clCreateUserEvent)(context, nullptr);
            return realApi().clEnqueueCopyBuffer(queue, from, to, fromOffset, toOffset, bytes, 1, &s_gate, event);
        };
        device = openOn(api);
        staging = device->openStagingQueue();
        source = device->allocate(1, false);
        m_target = device->allocate(1, false);
        staging->upload({}, source, "1", 1);
        device->copy({}, m_target, source, 1);
    }

    /// Lets the copy go, and returns what it saw.
    char finishCopy() const {
        OPSCOPE_FIND(clSetUserEventStatus)(s_gate, CL_COMPLETE);
        char seen = 0;
        device->download({}, &seen, m_target, 1);
        device->synchronize();
        realApi().clReleaseEvent(s_gate);
        return seen;
    }

    void expectToWaitForTheCopy(const std::function<void()>& produce) const {
        std::future<void> producer = std::async(std::launch::async, produce);
        EXPECT_EQ(producer.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
        EXPECT_EQ(finishCopy(), '1');
        producer.get();
    }

public:
    std::unique_ptr<Accelerator> device;
    std::unique_ptr<StagingQueue> staging;
    void* source = nullptr;

private:
    static inline cl_event s_gate = nullptr;
    void* m_target = nullptr;
};

TEST_F(HeldQueue, DoesNotHoldUpAnUploadToAnotherBuffer) {
    staging->waitUntilRead(0);
    staging->upload({}, device->allocate(1, false), "2", 1);
    EXPECT_EQ(finishCopy(), '1');
}

TEST_F(HeldQueue, HoldsUpTheSlotThatItReads) {
    staging->markLastRead(0);
    expectToWaitForTheCopy([&] { staging->waitUntilRead(0); });
}

TEST_F(HeldQueue, HoldsUpAnUploadToABufferThatWasReleasedAndHandedOutAgain) {
    device->release(source);
    ASSERT_EQ(device->allocate(1, false), source);
    expectToWaitForTheCopy([&] { staging->upload({}, source, "2", 1); });
}

} // namespace
} // namespace opscope

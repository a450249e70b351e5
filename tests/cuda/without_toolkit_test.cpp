#ifdef OPSCOPE_WITHOUT_CUDA

#include "engine/devices/cuda/cuda_backend.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

TEST(WithoutToolkit, TheListSaysSo) {
    DeviceList list;
    makeCudaBackend()->list(list);
    EXPECT_TRUE(list.devices.empty());
    ASSERT_EQ(list.unavailable.size(), 1U);
    EXPECT_THAT(list.unavailable[0].reason, testing::HasSubstr("built without the CUDA Toolkit"));
    GTEST_SKIP() << "the other tests of the CUDA back end need the CUDA Toolkit";
}

} // namespace
} // namespace opscope

#endif

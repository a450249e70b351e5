find_package(hwy REQUIRED)

opscope_add_test_suite(device_kernels_tests opscope_engine hwy::hwy GTest::gtest_main)
target_sources(device_kernels_tests PRIVATE ../kernels/kernel_harness.cpp)

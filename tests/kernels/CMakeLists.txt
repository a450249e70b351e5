find_package(hwy REQUIRED)

opscope_add_test_suite(kernels_tests opscope_kernels hwy::hwy GTest::gtest_main)

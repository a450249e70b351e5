opscope_add_test_suite(placement_tests opscope_engine GTest::gtest_main)
target_sources(placement_tests PRIVATE ../engine/prepared.cpp ../device_fused/watched_device.cpp)

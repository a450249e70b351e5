opscope_add_test_suite(sweeps_tests opscope_engine GTest::gtest_main)
target_sources(sweeps_tests PRIVATE ../engine/prepared.cpp)

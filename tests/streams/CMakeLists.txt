opscope_add_test_suite(streams_tests opscope_engine GTest::gtest_main)
target_sources(streams_tests PRIVATE ../engine/prepared.cpp)

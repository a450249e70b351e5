find_package(rapidcheck REQUIRED)

opscope_add_test_suite(analysis_tests opscope_engine rapidcheck GTest::gtest_main)

opscope_add_test_suite(edit_tests opscope_engine GTest::gtest_main)

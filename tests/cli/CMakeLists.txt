opscope_add_test_suite(cli_tests opscope_engine GTest::gtest_main)
add_dependencies(cli_tests opscope-cli)

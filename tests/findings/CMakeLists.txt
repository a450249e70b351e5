opscope_add_test_suite(findings_tests opscope_engine GTest::gtest_main)
target_sources(findings_tests PRIVATE ../cli/cli_fixture.cpp)
add_dependencies(findings_tests opscope-cli)

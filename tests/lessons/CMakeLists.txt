opscope_add_test_suite(lessons_tests opscope_engine GTest::gtest_main)
target_sources(lessons_tests PRIVATE ../cli/cli_fixture.cpp)
add_dependencies(lessons_tests opscope-cli)

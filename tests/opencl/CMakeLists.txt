opscope_add_test_suite(opencl_tests opscope_engine GTest::gtest_main)
target_sources(opencl_tests PRIVATE ../conformance/cases_test.cpp ../conformance/outcome.cpp)

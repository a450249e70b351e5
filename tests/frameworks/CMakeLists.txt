# They need no framework, and only some need a Python.
opscope_add_test_suite(frameworks_tests opscope_engine GTest::gtest_main)
target_sources(frameworks_tests PRIVATE
    ../cli/cli_fixture.cpp ../properties/draft.cpp ../properties/random_control.cpp ../properties/random_tensor_ops.cpp
    ../properties/random_workload.cpp ../properties/seed_range.cpp)
add_dependencies(frameworks_tests opscope-cli)

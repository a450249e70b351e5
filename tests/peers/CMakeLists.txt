opscope_add_test_suite(peers_tests opscope_engine GTest::gtest_main)
target_sources(peers_tests PRIVATE
    ../cli/cli_fixture.cpp ../conformance/outcome.cpp ../properties/draft.cpp ../properties/random_control.cpp
    ../properties/random_tensor_ops.cpp ../properties/random_workload.cpp ../properties/seed_range.cpp
    ../stream_properties/lazy_streams.cpp ../stream_properties/random_pipeline.cpp ../stream_properties/reference.cpp)
add_dependencies(peers_tests opscope-cli)
set_tests_properties(peers_tests PROPERTIES SKIP_REGULAR_EXPRESSION "OPSCOPE_PEERS is not set")

opscope_add_test_suite(stream_properties_tests opscope_engine GTest::gtest_main)
target_sources(stream_properties_tests PRIVATE
    ../engine/prepared.cpp ../properties/seed_range.cpp ../properties/shrink.cpp)

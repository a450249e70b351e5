find_package(ZLIB REQUIRED)

opscope_add_test_suite(traces_tests opscope_engine ZLIB::ZLIB GTest::gtest_main)

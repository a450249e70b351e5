find_package(ZLIB REQUIRED)
opscope_add_test_suite(cli_tests opscope_engine ZLIB::ZLIB GTest::gtest_main)
add_dependencies(cli_tests opscope-cli)

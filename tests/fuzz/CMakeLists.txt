# This runs each parser on a few changed seeds. `./dev fuzz` builds the same sources for libFuzzer, from `instrumented`.
find_package(ZLIB REQUIRED)
opscope_add_test_suite(fuzz_tests opscope_engine ZLIB::ZLIB GTest::gtest_main)

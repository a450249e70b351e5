find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

opscope_add_test_suite(readers_tests opscope_engine SQLite::SQLite3 ZLIB::ZLIB GTest::gtest_main)

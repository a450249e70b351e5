opscope_add_test_suite(standin_tests opscope_engine opscope_standin GTest::gtest_main)
target_sources(standin_tests PRIVATE
    ../../conformance/cases_test.cpp ../../conformance/outcome.cpp ../../engine/prepared.cpp)
target_compile_definitions(standin_tests PRIVATE STANDIN_LIBRARY="$<TARGET_FILE:opscope_standin>")

file(GLOB random_workloads CONFIGURE_DEPENDS ../../properties/*.cpp)
list(FILTER random_workloads EXCLUDE REGEX "_test\\.cpp$")
target_sources(standin_tests PRIVATE ${random_workloads})

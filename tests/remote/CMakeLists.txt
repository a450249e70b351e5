opscope_add_test_suite(remote_tests opscope_engine GTest::gtest_main)

# A bundle cannot carry the sanitizers' run time, which has to be the first library of a process.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
    add_test(NAME ssh_tests COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ssh_test.sh $<TARGET_FILE:opscope-cli>
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(ssh_tests PROPERTIES SKIP_RETURN_CODE 77)
endif()

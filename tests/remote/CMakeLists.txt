opscope_add_test_suite(remote_tests opscope_engine GTest::gtest_main)

add_test(NAME ssh_tests COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ssh_test.sh $<TARGET_FILE:opscope-cli>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(ssh_tests PROPERTIES SKIP_RETURN_CODE 77)

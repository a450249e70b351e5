# With the sanitizers a bundle is past its size limit, and the leak check blames the loader that its launcher starts.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug" OR NOT CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize=")
    add_test(NAME bundle_tests COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle_test.sh $<TARGET_FILE:opscope-cli>
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(bundle_tests PROPERTIES SKIP_RETURN_CODE 77)
endif()

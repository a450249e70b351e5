find_package(fmt REQUIRED)
find_package(GTest REQUIRED)

add_library(opscope_test_main STATIC engine_main.cpp)
target_link_libraries(opscope_test_main PUBLIC opscope_engine GTest::gmock)

# One GoogleTest program from the sources of the calling folder.
function(opscope_add_test_suite name)
    add_executable(${name})
    opscope_add_sources(${name} .)
    # Tests check results and counts, so their own code is built for a short compile.
    target_compile_options(${name} PRIVATE -O0)
    # A suite that runs workloads has to serve as their worker processes too.
    if(opscope_engine IN_LIST ARGN)
        list(TRANSFORM ARGN REPLACE "^GTest::gtest_main$" opscope_test_main)
    endif()
    target_link_libraries(${name} PRIVATE GTest::gmock ${ARGN})
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()

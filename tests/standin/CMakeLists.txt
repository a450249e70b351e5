# The stand-in builds kernels with options that only GCC has.
find_program(OPSCOPE_STANDIN_COMPILER g++)
if(NOT OPSCOPE_CUDA_INCLUDE_DIRS OR NOT OPSCOPE_STANDIN_COMPILER)
    add_test(NAME standin_tests COMMAND ${CMAKE_COMMAND} -E echo
        "Skipped: the stand-in for CUDA needs g++ and the headers of CUDA 13.0 or later")
    set_tests_properties(standin_tests PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
    return()
endif()

# One library takes the place of all four of NVIDIA's. It is never installed.
add_library(opscope_standin SHARED)
opscope_add_sources(opscope_standin gpu)
set(platform ${PROJECT_SOURCE_DIR}/engine/platform)
target_sources(opscope_standin PRIVATE ${platform}/files.cpp ${platform}/run_program.cpp ${platform}/shared_library.cpp)
opscope_enable_warnings(opscope_standin)
target_include_directories(opscope_standin SYSTEM PUBLIC ${OPSCOPE_CUDA_INCLUDE_DIRS})
target_compile_definitions(opscope_standin PRIVATE STANDIN_COMPILER="${OPSCOPE_STANDIN_COMPILER}")
# The sanitizers cannot follow its fibers from stack to stack.
target_compile_options(opscope_standin PRIVATE -O1 -fno-semantic-interposition -fno-sanitize=all)
target_link_libraries(opscope_standin PRIVATE fmt::fmt ${CMAKE_DL_LIBS})

add_subdirectory(rules)
add_subdirectory(backend)

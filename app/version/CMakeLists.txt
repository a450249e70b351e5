# Apart from the engine, so that a new commit links only the two programs again.
set(back_ends "host, OpenCL")
if(OPSCOPE_CUDA_INCLUDE_DIRS)
    string(APPEND back_ends ", CUDA")
endif()
set(source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(opscope_commit BYPRODUCTS ${source} VERBATIM COMMENT "Looking up the commit"
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${source} -DVERSION=${PROJECT_VERSION}
            -DBACK_ENDS=${back_ends} -P ${CMAKE_CURRENT_SOURCE_DIR}/WriteVersion.cmake)
add_library(opscope_version STATIC ${source})
add_dependencies(opscope_version opscope_commit)
target_include_directories(opscope_version PUBLIC ${PROJECT_SOURCE_DIR})

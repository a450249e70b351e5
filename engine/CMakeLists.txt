find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)

add_library(opscope_engine STATIC)
opscope_add_sources(opscope_engine .)
opscope_enable_warnings(opscope_engine)
target_link_libraries(opscope_engine
    PUBLIC opscope_kernels
    PRIVATE nlohmann_json::nlohmann_json SQLite::SQLite3 Threads::Threads ${CMAKE_DL_LIBS})

# Only the toolkit's headers are used: NVIDIA's libraries are opened at run time.
find_package(CUDAToolkit 13.0 QUIET)
set(cuda_include_dirs "")
if(CUDAToolkit_FOUND)
    foreach(header cudaTypedefs.h nvrtc.h cublas_v2.h cupti_activity.h nvtx3/nvToolsExt.h)
        unset(folder)
        find_path(folder ${header} NO_CACHE NO_DEFAULT_PATH
            PATHS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
        if(NOT folder)
            message(STATUS "The CUDA Toolkit has no ${header}")
            set(cuda_include_dirs "")
            break()
        endif()
        list(APPEND cuda_include_dirs ${folder})
    endforeach()
    list(REMOVE_DUPLICATES cuda_include_dirs)
endif()
# Empty if the CUDA back end is left out.
set(OPSCOPE_CUDA_INCLUDE_DIRS "${cuda_include_dirs}" CACHE INTERNAL "")

file(GLOB cuda_sources CONFIGURE_DEPENDS devices/cuda/*.cpp)
set(cuda_substitute ${CMAKE_CURRENT_SOURCE_DIR}/devices/cuda/without_toolkit.cpp)
list(REMOVE_ITEM cuda_sources ${cuda_substitute})
if(OPSCOPE_CUDA_INCLUDE_DIRS)
    message(STATUS "Building the CUDA back end against CUDA ${CUDAToolkit_VERSION}")
    list(REMOVE_ITEM cuda_include_dirs ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
    list(TRANSFORM cuda_include_dirs PREPEND -isystem OUTPUT_VARIABLE cuda_options)
    set_source_files_properties(${cuda_sources} PROPERTIES COMPILE_OPTIONS "${cuda_options}")
else()
    message(STATUS "Building without the CUDA back end, which needs the headers of CUDA 13.0 or later")
    set_source_files_properties(${cuda_sources} PROPERTIES HEADER_FILE_ONLY ON)
    set_source_files_properties(${cuda_substitute} PROPERTIES COMPILE_DEFINITIONS OPSCOPE_WITHOUT_CUDA)
endif()

# The examples and the migrations are built in as string literals, so that the programs need no files beside them.
set(resource_folder ${PROJECT_SOURCE_DIR}/resources)
file(GLOB resource_files CONFIGURE_DEPENDS RELATIVE ${resource_folder}
    ${resource_folder}/examples/*.json ${resource_folder}/migrations/*.sql)
set(OPSCOPE_RESOURCE_ROWS "")
foreach(name IN LISTS resource_files)
    file(READ ${resource_folder}/${name} text)
    string(APPEND OPSCOPE_RESOURCE_ROWS "Resource{\"${name}\", R\"resource(${text})resource\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${resource_folder}/${name})
endforeach()
set(OPSCOPE_COMPILER "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
configure_file(resources/built_in.cpp.in built_in.cpp @ONLY)
target_sources(opscope_engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp)

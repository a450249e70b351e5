# A project of its own, since it needs Clang. Only what reads users' input is instrumented, and the rest comes from the
# release build in RELEASE.
cmake_minimum_required(VERSION 3.25)
project(OpscopeFuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
set(PROJECT_SOURCE_DIR ${root})
include(${root}/cmake/Targets.cmake)
foreach(package fmt hwy SQLite3 TBB ZLIB)
    find_package(${package} REQUIRED)
endforeach()
find_package(OpenBLAS REQUIRED CONFIG)

add_executable(opscope-fuzz ../libfuzzer_entry.cpp ../parsers.cpp ../seeds.cpp)
opscope_add_sources(opscope-fuzz ${root}/engine/check ${root}/engine/readers ${root}/engine/traces
                    ${root}/engine/workload ${root}/kernels/ops ${root}/kernels/tensor)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(opscope-fuzz PRIVATE -O1 -g1 -w ${sanitizers})
target_compile_definitions(opscope-fuzz PRIVATE _GLIBCXX_ASSERTIONS)
target_link_options(opscope-fuzz PRIVATE ${sanitizers})
target_link_libraries(opscope-fuzz PRIVATE ${RELEASE}/engine/libopscope_engine.a ${RELEASE}/kernels/libopscope_kernels.a
    fmt::fmt hwy::hwy hwy::hwy_contrib SQLite::SQLite3 TBB::tbb ZLIB::ZLIB ${OpenBLAS_LIBRARIES})

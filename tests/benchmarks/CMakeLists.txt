find_package(benchmark REQUIRED)

# Times depend on the machine, so this is no test: `./dev bench` runs it.
add_executable(opscope-bench)
opscope_add_sources(opscope-bench .)
target_link_libraries(opscope-bench PRIVATE opscope_engine benchmark::benchmark)
add_dependencies(opscope-bench opscope-cli)
set_source_files_properties(suite.cpp PROPERTIES
    COMPILE_DEFINITIONS OPSCOPE_BENCHMARK_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

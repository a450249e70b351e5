find_package(CLI11 REQUIRED)

add_executable(opscope-cli)
opscope_add_sources(opscope-cli .)
opscope_enable_warnings(opscope-cli)
target_link_libraries(opscope-cli PRIVATE opscope_engine opscope_version CLI11::CLI11)

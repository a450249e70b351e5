if(NOT OPSCOPE_WINDOW)
    return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Test)

# Times depend on the machine, so this is no test: `./dev bench` runs it.
add_executable(opscope-window-bench)
opscope_add_sources(opscope-window-bench .)
target_link_libraries(opscope-window-bench PRIVATE opscope_window Qt6::Test)
add_dependencies(opscope-window-bench opscope-cli)

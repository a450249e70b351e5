if(NOT OPSCOPE_WINDOW)
    return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Test)

# `./dev screenshots` runs it.
add_executable(opscope-screenshots)
opscope_add_sources(opscope-screenshots .)
target_link_libraries(opscope-screenshots PRIVATE opscope_window Qt6::Test)
add_dependencies(opscope-screenshots opscope-cli)

if(NOT OPSCOPE_WINDOW)
    return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Test)

opscope_add_test_suite(gui_tests opscope_window Qt6::Test)
add_dependencies(gui_tests opscope opscope-cli)

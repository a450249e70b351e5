# Everything but main(), so that the GUI tests can open the same window.
add_library(opscope_window STATIC)
opscope_add_sources(opscope_window .)
get_target_property(sources opscope_window SOURCES)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
set_target_properties(opscope_window PROPERTIES SOURCES "${sources}" AUTOMOC ON)
opscope_enable_warnings(opscope_window)
target_link_libraries(opscope_window PUBLIC opscope_views PRIVATE opscope_version)

add_executable(opscope main.cpp)
opscope_enable_warnings(opscope)
target_link_libraries(opscope PRIVATE opscope_window)
# The window measures by starting it.
add_dependencies(opscope opscope-cli)

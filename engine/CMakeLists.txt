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

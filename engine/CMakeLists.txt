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

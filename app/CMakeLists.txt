add_subdirectory(cli)
if(OPSCOPE_WINDOW)
    add_subdirectory(window)
endif()

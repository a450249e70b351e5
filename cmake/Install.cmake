include(GNUInstallDirs)

set(programs opscope-cli)
if(OPSCOPE_WINDOW)
    list(APPEND programs opscope)
    install(FILES resources/desktop/opscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
    install(FILES resources/desktop/opscope.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
    install(FILES resources/icons/opscope.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
endif()

# The two lie side by side, which is where the window looks for opscope-cli.
install(TARGETS ${programs})
foreach(program IN LISTS programs)
    set(page ${PROJECT_BINARY_DIR}/${program}.1.gz)
    add_custom_command(OUTPUT ${page} DEPENDS ${program} scripts/man-page.sh VERBATIM
        COMMAND ${PROJECT_SOURCE_DIR}/scripts/man-page.sh $<TARGET_FILE:${program}> ${page})
    list(APPEND pages ${page})
    install(FILES resources/desktop/completion.sh RENAME ${program}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
add_custom_target(man_pages ALL DEPENDS ${pages})
install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(manual ${CMAKE_INSTALL_DATADIR}/doc/opscope)
install(FILES README.md LICENSE DESTINATION ${manual})
install(FILES LICENSE RENAME copyright DESTINATION ${manual})
install(DIRECTORY docs DESTINATION ${manual})
install(DIRECTORY resources/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/opscope)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME opscope)
set(CPACK_PACKAGE_CONTACT "The Opscope project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "visual profiler for the overhead of maps, loops and pipelines")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Runs a tensor workload eagerly, as a graph, vectorized, fused and replayed, on
the processor or through CUDA or OpenCL, and plots overhead against size.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The libraries that are linked are found. The rest are started or opened at run time.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libc6-dev, qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-inter, ocl-icd-libopencl1, openssh-client")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcuda1, pocl-opencl-icd, python3")
include(CPack)

# What `cmake --install` and CPack's Debian package hold. The command adds itself and its manual.

include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bijex)
set_target_properties(bijex_shared PROPERTIES EXPORT_NAME bijex)
set_target_properties(bijex_static PROPERTIES EXPORT_NAME static)
install(TARGETS bijex_shared bijex_static EXPORT bijex
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/bijex TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)

install(EXPORT bijex NAMESPACE bijex:: FILE bijex-targets.cmake DESTINATION ${config_folder})
# Before 1.0, a minor version may change the interface.
write_basic_package_version_file(bijex-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/bijex-config.cmake ${PROJECT_BINARY_DIR}/bijex-config-version.cmake
        DESTINATION ${config_folder})

# The paths start from the file's own folder, so that it is right under any prefix.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/bijex.pc.in bijex.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/bijex.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The bijex authors")
set(CPACK_PACKAGE_DESCRIPTION
    "A command and a C library for assignment, planning, graph matching and tours.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(NOT BIJEX_LINEAR_ONLY)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0) # loaded on first use, so no tool can see it
endif()
include(CPack)

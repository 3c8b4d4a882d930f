# The target freshet::freshet, what `cmake --install` installs, and the .deb.

include(CMakePackageConfigHelpers)

add_library(freshet_library INTERFACE)
add_library(freshet::freshet ALIAS freshet_library)
set_target_properties(freshet_library PROPERTIES EXPORT_NAME freshet)
target_link_libraries(freshet_library INTERFACE freshet_api freshet::kokkos)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Freshet)
set_target_properties(freshet PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)  # to a cluster's own libraries
install(TARGETS freshet)
get_property(layers GLOBAL PROPERTY FRESHET_LAYERS)
install(TARGETS freshet_library freshet_api freshet_public_headers freshet_flags ${layers} EXPORT FreshetTargets)
install(EXPORT FreshetTargets NAMESPACE freshet:: DESTINATION ${package_folder})
configure_file(cmake/FreshetConfig.cmake.in FreshetConfig.cmake @ONLY)
write_basic_package_version_file(FreshetConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/FreshetConfig.cmake ${PROJECT_BINARY_DIR}/FreshetConfigVersion.cmake
              cmake/Dependencies.cmake
        DESTINATION ${package_folder})

install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/freshet)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/freshet)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Freshet project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, tzdata")
  # For building against the library.
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS pkg-config libopenmpi-dev libboost-mpi-dev
         libboost-serialization-dev libtrilinos-kokkos-dev libfmt-dev nlohmann-json3-dev zlib1g-dev
         libzstd-dev libxxhash-dev libcsv-dev libsimdjson-dev libutf8proc-dev libhowardhinnant-date-dev
         libcurl4-openssl-dev librdkafka-dev)
  include(CPack)
endif()

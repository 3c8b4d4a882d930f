# How every target of the project is compiled.

include(GNUInstallDirs)
set(freshet_detail_folder ${CMAKE_INSTALL_INCLUDEDIR}/freshet/detail)

# Targets link this privately, so that a host program keeps its own flags.
add_library(freshet_flags INTERFACE)
target_compile_definitions(freshet_flags INTERFACE OMPI_SKIP_MPICXX)
target_compile_options(freshet_flags INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>  # fires on any unit that joins several files
  $<$<BOOL:${FRESHET_WERROR}>:-Werror>
  $<$<BOOL:${FRESHET_NATIVE}>:-march=native>)
if(FRESHET_SANITIZE)
  target_compile_options(freshet_flags INTERFACE
    -fsanitize=${FRESHET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(freshet_flags INTERFACE -fsanitize=${FRESHET_SANITIZE})
endif()

# freshet_layer(NAME [PUBLIC lib...] [PRIVATE lib...])
# Makes the library freshet_NAME from every source file in and below the calling folder.
function(freshet_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(freshet_${name} STATIC ${sources})
  target_link_libraries(freshet_${name} PRIVATE freshet_flags ${ARGN})
  target_compile_features(freshet_${name} PUBLIC cxx_std_20)
  target_include_directories(freshet_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${freshet_detail_folder}>)
  set_target_properties(freshet_${name} PROPERTIES EXPORT_NAME ${name})
  set_target_properties(freshet_${name} PROPERTIES UNITY_BUILD ${FRESHET_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

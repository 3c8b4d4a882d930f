# How every target of the project is compiled.

include(GNUInstallDirs)
set(freshet_headers ${PROJECT_SOURCE_DIR}/include)

# Targets link this privately, so that a host program keeps its own flags.
add_library(freshet_flags INTERFACE)
target_compile_definitions(freshet_flags INTERFACE OMPI_SKIP_MPICXX
  $<$<BOOL:${FRESHET_EMULATE_DEVICE}>:FRESHET_EMULATE_DEVICE>)
target_compile_options(freshet_flags INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>  # fires on any unit that joins several files
  -fno-semantic-interposition  # so that code for a shared library is as fast
  $<$<BOOL:${FRESHET_WERROR}>:-Werror>
  $<$<BOOL:${FRESHET_NATIVE}>:-march=native>)
if(FRESHET_SANITIZE)
  target_compile_options(freshet_flags INTERFACE
    -fsanitize=${FRESHET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(freshet_flags INTERFACE -fsanitize=${FRESHET_SANITIZE})
endif()

# freshet_layer(FOLDER [HEADERS name...] [PUBLIC lib...] [PRIVATE lib...])
# Makes a library from every source file in and below that folder of the project: freshet_io from io, and
# freshet_engine_http from engine/http. HEADERS are its files in include/freshet. Its include path is a folder
# of links to those and to its own folder, and the same of the layers that it links. So no other layer's
# headers can be found.
function(freshet_layer path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;PUBLIC;PRIVATE")
  string(REPLACE / _ name ${path})
  cmake_path(GET path PARENT_PATH parent)
  set(links ${PROJECT_BINARY_DIR}/layers/${name})
  file(REMOVE_RECURSE ${links}/freshet)
  file(MAKE_DIRECTORY ${links}/freshet ${links}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${links}/${path} SYMBOLIC)
  foreach(header IN LISTS arg_HEADERS)
    file(CREATE_LINK ${freshet_headers}/freshet/${header}.hpp ${links}/freshet/${header}.hpp SYMBOLIC)
  endforeach()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path}/*.cpp)
  add_library(freshet_${name} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY FRESHET_LAYERS freshet_${name})
  target_link_libraries(freshet_${name} PUBLIC ${arg_PUBLIC} PRIVATE freshet_flags ${arg_PRIVATE})
  target_compile_features(freshet_${name} PUBLIC cxx_std_20)
  target_include_directories(freshet_${name} PUBLIC $<BUILD_INTERFACE:${links}>)
  set_target_properties(freshet_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
                        OPTIMIZE_DEPENDENCIES ON)  # so that it need not wait for the layers below
  set_target_properties(freshet_${name} PROPERTIES UNITY_BUILD ${FRESHET_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

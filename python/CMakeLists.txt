# The package is put together in this folder of the build, which PYTHONPATH can name.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_freshet NO_EXTRAS ${sources} ../apps/run_options.cpp)
target_include_directories(_freshet PRIVATE ../apps)
target_link_libraries(_freshet PRIVATE freshet_flags freshet_api CLI11::CLI11)
set_target_properties(_freshet PROPERTIES LIBRARY_OUTPUT_DIRECTORY freshet
                      UNITY_BUILD ${FRESHET_UNITY} UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(options.cpp ../apps/run_options.cpp PROPERTIES COMPILE_OPTIONS -O1
                            SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} freshet/*.py freshet/*.pyi freshet/py.typed)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/freshet)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()

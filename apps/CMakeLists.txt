find_package(CLI11 REQUIRED)
link_libraries(freshet_flags)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(freshet ${sources})
target_link_libraries(freshet PRIVATE freshet_api CLI11::CLI11 OpenMP::OpenMP_CXX)
set_target_properties(freshet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      UNITY_BUILD ${FRESHET_UNITY} UNITY_BUILD_BATCH_SIZE 0)
# Parsing options is no hot path, and CLI11 is slow to optimise. But -O0 would slow the whole program, since
# the linker keeps these files' copies of the templates that they share with it, such as std::string.
set_source_files_properties(command_line.cpp run_options.cpp PROPERTIES
                            COMPILE_OPTIONS $<IF:$<CONFIG:Debug>,-O0,-O1>)

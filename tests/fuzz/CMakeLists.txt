# A project of its own, because it needs clang. The script `run` beside this file builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(FreshetFuzz LANGUAGES CXX)

get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET fmt libxxhash zlib libzstd)
file(GLOB sources CONFIGURE_DEPENDS ${root}/io/*.cpp ${root}/io/formats/*.cpp ${root}/io/transport/*.cpp)

add_executable(source_fuzz source_fuzz.cpp ${sources} ${root}/base/keys.cpp ${root}/partition/name.cpp)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_features(source_fuzz PRIVATE cxx_std_20)
target_compile_definitions(source_fuzz PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(source_fuzz PRIVATE -O1 -gline-tables-only ${sanitizers})
target_include_directories(source_fuzz PRIVATE ${root})
target_link_libraries(source_fuzz PRIVATE PkgConfig::libraries ${sanitizers})

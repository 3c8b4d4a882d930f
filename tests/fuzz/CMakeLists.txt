# A project of its own, because it needs clang. The script `run` beside this file builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(FreshetFuzz LANGUAGES CXX)

get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET fmt libxxhash zlib libzstd libutf8proc libcurl)
find_package(date REQUIRED)
find_package(simdjson REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/base/*.cpp ${root}/partition/*.cpp ${root}/io/*.cpp)
list(FILTER sources EXCLUDE REGEX "/kafka/(client|topic_)")

add_library(parsers STATIC ${sources})
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_features(parsers PUBLIC cxx_std_20)
target_compile_definitions(parsers PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(parsers PUBLIC -O1 -gline-tables-only ${sanitizers})
target_include_directories(parsers PUBLIC ${root} ${root}/include)
target_link_libraries(parsers PUBLIC PkgConfig::libraries simdjson::simdjson date::date-tz ${sanitizers})

foreach(target source_fuzz checkpoint_fuzz keys_fuzz)
  add_executable(${target} ${target}.cpp)
  target_link_libraries(${target} PRIVATE parsers)
endforeach()

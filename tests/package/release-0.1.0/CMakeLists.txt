# Programs that were written against release 0.1.0. They must build and run as they are, so never change them.
cmake_minimum_required(VERSION 3.25)
project(FreshetReleased LANGUAGES CXX)

find_package(Freshet 0.1 REQUIRED)
foreach(program example manual)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE freshet::freshet)
endforeach()

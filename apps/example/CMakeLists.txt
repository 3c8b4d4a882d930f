# A project of its own. After installing Freshet:
#   cmake -S apps/example -B build-example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-example
#   mpirun -n 2 build-example/example
cmake_minimum_required(VERSION 3.25)
project(FreshetExample LANGUAGES CXX)

find_package(Freshet 0.1 REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE freshet::freshet)

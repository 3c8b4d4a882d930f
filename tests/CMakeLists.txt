find_package(GTest REQUIRED)
find_package(MPI REQUIRED COMPONENTS CXX)
include(${PROJECT_SOURCE_DIR}/cmake/Tests.cmake)

foreach(folder support base partition io comm kernels engine verify lab apps studies)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

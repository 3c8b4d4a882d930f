# One test for each test_*.py. They drive the command as users do, and need Debian's python3-pytest.
find_program(FRESHET_PYTHON python3 HINTS /usr/bin REQUIRED)
add_library(faulty_files MODULE faulty_files.cpp)
target_link_libraries(faulty_files PRIVATE freshet_flags)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM stem)
  string(REPLACE "test_" "apps." name ${stem})
  add_test(NAME ${name} COMMAND ${FRESHET_PYTHON} -B -m pytest -q -p no:cacheprovider ${script})
  freshet_uses_mpi(${name} 600
      FRESHET=$<TARGET_FILE:freshet> MPIEXEC=${MPIEXEC_EXECUTABLE} FRESHET_SANITIZE=${FRESHET_SANITIZE}
      FRESHET_KAFKA=$<AND:$<BOOL:${FRESHET_KAFKA}>,$<BOOL:${freshet_rdkafka_FOUND}>>
      FRESHET_FAULTY_FILES=$<TARGET_FILE:faulty_files>)
endforeach()

# The scripts of studies/, at tiny sizes. They need Debian's python3-pytest and python3-matplotlib.
find_program(FRESHET_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME studies COMMAND ${FRESHET_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set(environment ${freshet_mpi_environment} FRESHET=$<TARGET_FILE:freshet>)
set_tests_properties(studies PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")

# The scripts of studies/, at tiny sizes. They need Debian's python3-pytest and python3-matplotlib.
find_program(FRESHET_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME studies COMMAND ${FRESHET_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
freshet_uses_mpi(studies 600 FRESHET=$<TARGET_FILE:freshet>)

add_test(NAME python COMMAND ${FRESHET_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
freshet_uses_mpi(python 600 PYTHONPATH=${PROJECT_BINARY_DIR}/python FRESHET=$<TARGET_FILE:freshet>
                 MPIEXEC=${MPIEXEC_EXECUTABLE})

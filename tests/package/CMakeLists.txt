# Installs the build, and uses it from outside as a user would.
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed ${PROJECT_BINARY_DIR} ${MPIEXEC_EXECUTABLE}
         -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
freshet_uses_mpi(package 300)

# A layer finds the headers of one below it, and not those of one above. The command finds only public ones.
function(freshet_layer_test target found hidden)
  add_test(NAME layers.${target} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers ${CMAKE_CXX_COMPILER} ${found} ${hidden}
           "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>" COMMAND_EXPAND_LISTS)
  set_tests_properties(layers.${target} PROPERTIES TIMEOUT 60)
endfunction()
freshet_layer_test(freshet_comm partition/store.hpp freshet/round.hpp)
freshet_layer_test(freshet_kernels freshet/group.hpp engine/run/run.hpp)
freshet_layer_test(freshet_engine_rounds engine/sources/feed.hpp engine/ingest/ingest.hpp)
freshet_layer_test(freshet_verify io/source.hpp kernels/rounds/driver.hpp)
freshet_layer_test(freshet freshet/engine.hpp partition/store.hpp)

freshet_layer(engine PUBLIC freshet_kernels freshet_io MPI::MPI_CXX
              PRIVATE nlohmann_json::nlohmann_json Boost::headers)
# Beast is slow to compile, and seldom changes.
set_source_files_properties(http/server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(events.cpp PROPERTIES COMPILE_DEFINITIONS FRESHET_VERSION="${PROJECT_VERSION}")

freshet_layer(engine PUBLIC freshet_kernels freshet_io MPI::MPI_CXX
              PRIVATE nlohmann_json::nlohmann_json PkgConfig::freshet_httplib)
set_source_files_properties(events.cpp PROPERTIES COMPILE_DEFINITIONS FRESHET_VERSION="${PROJECT_VERSION}")

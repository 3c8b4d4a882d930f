find_package(nlohmann_json REQUIRED GLOBAL)
freshet_layer(engine PUBLIC freshet_kernels freshet_io PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(events.cpp PROPERTIES COMPILE_DEFINITIONS FRESHET_VERSION="${PROJECT_VERSION}")

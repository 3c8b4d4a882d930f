find_package(nlohmann_json REQUIRED GLOBAL)
freshet_layer(engine PUBLIC freshet_kernels freshet_io PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(freshet_engine PRIVATE FRESHET_VERSION="${PROJECT_VERSION}")

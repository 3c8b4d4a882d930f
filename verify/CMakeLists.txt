find_package(nlohmann_json REQUIRED GLOBAL)
find_library(FRESHET_LIBCSV csv REQUIRED)
freshet_layer(verify PUBLIC freshet_partition PRIVATE freshet_io nlohmann_json::nlohmann_json ${FRESHET_LIBCSV})

freshet_layer(verify HEADERS history verify
              PUBLIC freshet_partition PRIVATE freshet_io nlohmann_json::nlohmann_json ${FRESHET_LIBCSV})

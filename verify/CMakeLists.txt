freshet_layer(verify HEADERS history verify
              PUBLIC freshet_partition freshet_io PRIVATE nlohmann_json::nlohmann_json ${FRESHET_LIBCSV})

freshet_layer(partition HEADERS array name rows types
              PUBLIC freshet_base PRIVATE PkgConfig::freshet_xxhash)

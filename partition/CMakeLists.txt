freshet_layer(partition HEADERS name types
              PUBLIC freshet_base PRIVATE PkgConfig::freshet_xxhash)

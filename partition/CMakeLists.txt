freshet_layer(partition PUBLIC freshet_base PRIVATE PkgConfig::freshet_xxhash)

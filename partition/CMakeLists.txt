find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
freshet_layer(partition PUBLIC freshet_base PRIVATE PkgConfig::xxhash)

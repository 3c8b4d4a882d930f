find_package(Boost REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET GLOBAL zlib libzstd)
freshet_layer(io PUBLIC freshet_partition PRIVATE Boost::headers PkgConfig::codecs PkgConfig::xxhash)

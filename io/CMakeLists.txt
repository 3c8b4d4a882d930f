freshet_layer(io HEADERS io
              PUBLIC freshet_partition
              PRIVATE Boost::headers Iconv::Iconv PkgConfig::freshet_codecs PkgConfig::freshet_xxhash simdjson::simdjson)

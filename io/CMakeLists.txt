freshet_layer(io HEADERS io options reading
              PUBLIC freshet_partition
              PRIVATE Boost::headers Iconv::Iconv nlohmann_json::nlohmann_json PkgConfig::freshet_codecs
                      PkgConfig::freshet_xxhash simdjson::simdjson PkgConfig::freshet_utf8proc date::date-tz)

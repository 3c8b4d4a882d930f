freshet_layer(io HEADERS io options reading
              PUBLIC freshet_partition
              PRIVATE Boost::headers Iconv::Iconv nlohmann_json::nlohmann_json PkgConfig::freshet_codecs
                      PkgConfig::freshet_xxhash simdjson::simdjson PkgConfig::freshet_utf8proc date::date-tz
                      PkgConfig::freshet_curl)

if(FRESHET_KAFKA AND freshet_rdkafka_FOUND)
  target_link_libraries(freshet_io PRIVATE PkgConfig::freshet_rdkafka)
  set_source_files_properties(kafka/absent.cpp PROPERTIES HEADER_FILE_ONLY ON)
else()
  message(STATUS "Building without librdkafka, and so without kafka://")
  set_source_files_properties(kafka/client.cpp kafka/topic_lines.cpp kafka/topic_sink.cpp
                              PROPERTIES HEADER_FILE_ONLY ON)
endif()

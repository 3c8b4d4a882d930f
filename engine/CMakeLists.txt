# Each folder builds on those that it names, and cannot include any other.
set(json nlohmann_json::nlohmann_json)
freshet_layer(engine/control HEADERS engine events PUBLIC freshet_kernels freshet_io MPI::MPI_CXX)
freshet_layer(engine/output PUBLIC freshet_engine_control PRIVATE ${json} Boost::headers)
freshet_layer(engine/sources PUBLIC freshet_engine_output PRIVATE ${json})
freshet_layer(engine/checkpoints PUBLIC freshet_engine_sources)
freshet_layer(engine/rounds PUBLIC freshet_engine_sources)
freshet_layer(engine/ingest PUBLIC freshet_engine_checkpoints freshet_engine_rounds)
freshet_layer(engine/http PUBLIC freshet_engine_rounds PRIVATE freshet_report ${json} Boost::headers)
freshet_layer(engine/run HEADERS inspect PUBLIC freshet_engine_ingest freshet_engine_http PRIVATE ${json})

# Beast is slow to compile, and seldom changes. ThreadSanitizer does not see Asio's fences, and needs only its locks.
set_source_files_properties(http/server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
set_source_files_properties(output/events.cpp PROPERTIES COMPILE_DEFINITIONS FRESHET_VERSION="${PROJECT_VERSION}")

freshet_layer(engine HEADERS engine events inspect options
              PUBLIC freshet_kernels freshet_io MPI::MPI_CXX
              PRIVATE freshet_report nlohmann_json::nlohmann_json Boost::headers)
# Beast is slow to compile, and seldom changes. ThreadSanitizer does not see Asio's fences, and needs only its locks.
set_source_files_properties(http/server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
set_source_files_properties(output/events.cpp PROPERTIES COMPILE_DEFINITIONS FRESHET_VERSION="${PROJECT_VERSION}")

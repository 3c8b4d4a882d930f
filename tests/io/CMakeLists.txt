freshet_test(io LIBRARIES freshet_io PkgConfig::freshet_codecs)

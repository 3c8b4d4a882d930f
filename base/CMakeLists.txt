find_package(fmt REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)
freshet_layer(base PUBLIC fmt::fmt Threads::Threads)

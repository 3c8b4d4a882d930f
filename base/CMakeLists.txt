freshet_layer(base HEADERS cgroup error function_ref keys pages
              PUBLIC fmt::fmt Threads::Threads)

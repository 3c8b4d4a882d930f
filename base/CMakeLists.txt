freshet_layer(base HEADERS cgroup error function_ref keys pages text window
              PUBLIC fmt::fmt Threads::Threads)

freshet_layer(verify PUBLIC freshet_partition)

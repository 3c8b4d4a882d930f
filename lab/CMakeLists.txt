freshet_layer(lab PUBLIC freshet_kernels freshet_verify)

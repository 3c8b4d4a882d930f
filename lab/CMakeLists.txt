freshet_layer(lab HEADERS lab
              PUBLIC freshet_kernels freshet_verify)

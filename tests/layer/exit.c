// A program may exit while another thread builds its kernel for the workers. Its own build comes from
// PoCL's cache here, so that thread is the first to run PoCL's compiler.
//
// RUN: %compile %s -o %t && rm -rf %t.own && %unsplit POCL_CACHE_DIR=%t.own %t 0
// RUN: for milliseconds in 0 150 300 450; do rm -rf %t.pocl %t.cache && cp -r %t.own %t.pocl && \
// RUN:   %split POCL_CACHE_DIR=%t.pocl WEFT_CACHE=%t.cache %t $milliseconds || exit 1; done
// RUN: test -e %t.cache/kernels

#include "setup.h"
#include "workload.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    Setup cl = setup_open("kernel void spin(global uint *x) {\n"
                          "  uint v = get_global_id(0);\n"
                          "  for (int i = 0; i < 10000; i++) v = v * v + 7;\n"
                          "  x[get_global_id(0)] = v;\n"
                          "}\n");
    cl_kernel kernel = create_kernel(&cl, "spin");
    cl_mem buffer = create_buffer(&cl, CL_MEM_READ_WRITE, 4096, NULL);
    SET_ARG(kernel, 0, buffer);
    launch_1d(&cl, kernel, 64, 16);
    for (double start = workload_now(); workload_now() < start + 0.35;)
        launch_1d(&cl, kernel, 64, 16);
    usleep(1000 * atoi(argv[1]));
}

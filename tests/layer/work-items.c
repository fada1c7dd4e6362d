// The work-item functions answer as they do unsplit, also in a helper function.
//
// RUN: %compile %s -o %t && %unsplit %t > %t.want
// RUN: %split WEFT_SHARE=30 WEFT_MEMORY=copy %t | diff - %t.want && %summary | FileCheck %s
// RUN: %split WEFT_PLACE=corun %t | diff - %t.want && %summary | FileCheck %s
// CHECK: every: split 7, whole 1, {{.*}} leaves that to the driver
// CHECK: blind: split 3, whole 0

#include "Inputs/open_device.h"
#include "workload.h"

static const char source[] =
    "ulong mix(ulong h, ulong x) { return (h + x + 1) * 0x9e3779b97f4a7c15 >> 3; }\n"
    "ulong global_view(void) {\n"
    "  ulong h = get_work_dim() + __LINE__;\n"
    "  for (uint d = 0; d < 3; d++)\n"
    "    h = mix(mix(mix(h, get_global_id(d)), get_global_size(d)), get_global_offset(d));\n"
    "  return h;\n"
    "}\n"
    "kernel void blind(global ulong *out) { out[get_global_linear_id()] += global_view(); }\n"
    "kernel void every(global ulong *out) {\n"
    "  ulong h = mix(global_view(), get_local_linear_id());\n"
    "  for (uint d = 0; d < 3; d++)\n"
    "    h = mix(mix(mix(mix(h, get_group_id(d)), get_num_groups(d)), get_local_id(d)),\n"
    "            get_local_size(d));\n"
    "  out[get_global_linear_id()] += h;\n"
    "}\n";

enum { ITEMS = 4096 };

static const struct {
    const char *kernel;
    int dimensions;
    size_t offset[3], size[3], group[3];
} launches[] = {
    {"every", 1, {0}, {1024}, {16}},
    {"every", 1, {37}, {910}, {7}},
    {"every", 2, {3, 5}, {8, 96}, {4, 2}},
    {"every", 2, {3, 11}, {6, 120}, {3, 3}},
    {"every", 2, {9, 0}, {256, 4}, {4, 4}},
    {"every", 3, {1, 2, 3}, {4, 6, 70}, {2, 3, 2}},
    {"every", 3, {2, 9, 1}, {4, 80, 3}, {4, 2, 3}},
    {"every", 1, {0}, {1024}},
    {"blind", 1, {0}, {1009}},
    {"blind", 1, {5}, {4096}},
    {"blind", 2, {3, 1}, {67, 41}},
};

int main(void)
{
    Setup cl = open_device(0, 0, source, "-cl-std=CL3.0");
    static cl_ulong out[ITEMS];
    cl_mem buffer = create_buffer(&cl, CL_MEM_READ_WRITE, sizeof out, out);
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++) {
        cl_kernel kernel = create_kernel(&cl, launches[i].kernel);
        SET_ARG(kernel, 0, buffer);
        CL_CHECK(clEnqueueNDRangeKernel(cl.queue, kernel, launches[i].dimensions,
                                        launches[i].offset, launches[i].size,
                                        launches[i].group[0] ? launches[i].group : NULL, 0, NULL,
                                        NULL));
        read_buffer(&cl, buffer, sizeof out, out);
        workload_print_exact(workload_hash(0, out, sizeof out));
        CL_CHECK(clReleaseKernel(kernel));
    }
}

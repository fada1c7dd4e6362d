// Seeded sequences of launches and of every way to change a buffer, on two queues and on buffers of
// all kinds, give what they give unsplit. The arguments are the first seed and the number of seeds.
//
// RUN: %compile %s -o %t && %unsplit %t 1 30 > %t.want
// RUN: %split WEFT_SHARE=50 WEFT_MEMORY=copy %t 1 30 | diff - %t.want && %summary | FileCheck %s
// RUN: %split WEFT_SHARE=0 WEFT_MEMORY=copy %t 1 30 | diff - %t.want
// RUN: %split WEFT_PLACE=corun WEFT_MEMORY=copy %t 1 30 | diff - %t.want
// RUN: %split WEFT_PLACE=corun %t 1 30 | diff - %t.want
// RUN: %split WEFT_SHARE=30 WEFT_CORUN_TURNS=1 WEFT_DEVICE=opencl:1,opencl:0 %t 1 30 | diff - %t.want
// RUN: %split WEFT_PLACE=corun WEFT_MEMORY=copy WEFT_DEVICE= POCL_DEVICES="basic basic pthread" \
// RUN:   %t 1 30 | diff - %t.want
//
// A worker that fails leaves its part to the other.
// RUN: for fault in build upload:7 upload:40+ launch:9 launch:30+ kernel:5 kernel:30+; do \
// RUN:   %handicapped WEFT_PLACE=corun WEFT_MEMORY=copy WEFT_TEST_FAULT=$fault %t 1 30 \
// RUN:   | diff - %t.want || exit 1; done
// RUN: %handicapped WEFT_PLACE=corun WEFT_TEST_FAULT=launch:9,launch:50+ %t 1 30 | diff - %t.want
// But not once it has written to the program's own memory.
// RUN: not %handicapped WEFT_SHARE=50 WEFT_TEST_FAULT=kernel %t 1 1 2>&1 | grep 'OpenCL error -5'
//
// Two platforms, of which one checks every access; the program's device is each in turn.
// RUN: %unsplit %t 1 3 > %t.few
// RUN: rm -rf %t.vendors && mkdir %t.vendors
// RUN: %on-pocl sh -c 'cp $OCL_ICD_VENDORS/only.icd %t.vendors/a.icd'
// RUN: %on-oclgrind sh -c 'cp $OCL_ICD_VENDORS/only.icd %t.vendors/b.icd'
// RUN: for first in 0 1; do \
// RUN:   %split WEFT_SHARE=50 POCL_DEVICES=pthread OCL_ICD_VENDORS=%t.vendors PLATFORM=$first \
// RUN:   %t 1 3 | diff - %t.few && %summary | FileCheck %s || exit 1; done
//
// CHECK-DAG: shift: split {{[1-9][0-9]*}}, whole 0
// CHECK-DAG: strided: split {{[1-9][0-9]*}}, whole 0
// CHECK-DAG: scatter: split {{[1-9][0-9]*}}, whole 0
// CHECK-DAG: rows: split {{[1-9][0-9]*}}, whole 0
// CHECK-DAG: bytes: split {{[1-9][0-9]*}}, whole 0
// CHECK-DAG: count: split 0

#include "Inputs/open_device.h"
#include "workload.h"

// All take the same arguments. Each work-item has its own elements of `out`, and `in` may be `out`
// for those that read only these.
static const char source[] =
    "#define KERNEL(name) kernel void name(global uint *out, global const uint *in, int n, int k)\n"
    "#define I int i = get_global_id(0); if (i >= n) return\n"
    "KERNEL(strided) { I; if (i * k < n) out[i * k] = in[i * k] * 3 + get_group_id(0); }\n"
    "KERNEL(bytes) {\n"
    "  I; global uchar *p = (global uchar *)out;\n"
    "  p[i % 4 * (n / 4) + i / 4 + k] += i & 1;\n"
    "}\n"
    "KERNEL(count) { I; atomic_add(&out[i % k], i); }\n"
    "KERNEL(shift) { I; out[n - 1 - i] ^= (i >= k ? in[i - k] : 1) + in[min(i + k, n - 1)]; }\n"
    "KERNEL(scatter) { I; if (in[i] % k) out[(i * 77u + k) % n] = in[i] + 1; }\n"
    "KERNEL(rows) {\n"
    "  I; if (i >= n / 8) return;\n"
    "  uint4 sum = vload4(2 * i, in);\n"
    "  for (int j = 0; j < k % 5; j++) out[8 * i + 7 - j] += in[8 * i + j] + sum.w;\n"
    "  if (sum.x & 1) vstore4(sum + 1, 2 * i, out);\n"
    "}\n";
static const char *const names[] = {"strided", "bytes", "count", "shift", "scatter", "rows"};

enum { KERNELS = 6, MAY_ALIAS = 3, ROOTS = 4, WORDS = 2048, PART = 1024, STEPS = 80 };

typedef struct {
    cl_mem handle;
    int root, words;
} View;

static uint64_t seed;
static int pick(int count) { return (int)(workload_random(&seed) % count); }

static cl_uint *noise(void)
{
    static cl_uint words[WORDS];
    for (int i = 0; i < WORDS; i++)
        words[i] = pick(3) ? (cl_uint)workload_random(&seed) : 0;
    return words;
}

static void step(cl_command_queue queue, cl_kernel *kernels, View a, View b, cl_event *last)
{
    cl_event before = *last;
    int words = a.words < b.words ? a.words : b.words;
    size_t at = 4 * pick(words / 2), bytes = 4 + 4 * pick(words / 2);
    size_t origin[3] = {8, 1, 0}, zero[3] = {0}, region[3] = {20, 1 + pick(30), 1};
    int host_may = a.root != 3, apart = a.root != b.root, what = pick(12);
    // PoCL 3.1 cannot fill sub-buffers or copy their rectangles.
    int plain = words == WORDS;
    if (what == 0 && host_may) {
        CL_CHECK(clEnqueueWriteBuffer(queue, a.handle, 1, at, bytes, noise(), 1, &before, last));
    } else if (what == 1 && host_may) {
        CL_CHECK(clEnqueueWriteBufferRect(queue, a.handle, 1, origin, zero, region, 64, 0, 0, 0,
                                          noise(), 1, &before, last));
    } else if (what == 2 && host_may) {
        cl_uint *p = clEnqueueMapBuffer(queue, a.handle, 1, CL_MAP_WRITE, at, bytes, 1, &before,
                                        NULL, NULL);
        memcpy(p, noise(), bytes);
        CL_CHECK(clEnqueueUnmapMemObject(queue, a.handle, p, 0, NULL, last));
    } else if (what == 3 && plain) {
        CL_CHECK(clEnqueueFillBuffer(queue, a.handle, noise(), 4, at, bytes, 1, &before, last));
    } else if (what == 4 && apart) {
        CL_CHECK(clEnqueueCopyBuffer(queue, b.handle, a.handle, 0, at, bytes, 1, &before, last));
    } else if (what == 5 && apart && plain) {
        CL_CHECK(clEnqueueCopyBufferRect(queue, b.handle, a.handle, zero, origin, region, 32, 0, 64,
                                         0, 1, &before, last));
    } else {
        int number = pick(apart ? KERNELS : MAY_ALIAS), n = words >> pick(3), k = 1 + pick(9);
        size_t group = 4 << pick(3), offset = pick(2) * pick(40), size = (n / group + 1) * group;
        cl_kernel kernel = kernels[number];
        cl_mem in = apart ? b.handle : a.handle;
        SET_ARG(kernel, 0, a.handle);
        SET_ARG(kernel, 1, in);
        SET_ARG(kernel, 2, n);
        SET_ARG(kernel, 3, k);
        CL_CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &size, &group, 1, &before, last));
        // The launch has its own copy of the arguments.
        SET_ARG(kernel, 2, k);
    }
    CL_CHECK(clReleaseEvent(before));
    CL_CHECK(clFlush(queue));
}

static void run_seed(const Setup *cl, cl_command_queue *queues, cl_kernel *kernels)
{
    static _Alignas(4096) cl_uint lent[WORDS];
    const cl_mem_flags flags[ROOTS] = {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR,
                                       CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR,
                                       CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS};
    View views[2 * ROOTS];
    for (int root = 0; root < ROOTS; root++) {
        void *start = root == 1 ? memcpy(lent, noise(), sizeof lent) : noise();
        cl_mem whole = clCreateBuffer(cl->context, flags[root], sizeof lent, start, NULL);
        cl_buffer_region part = {1024 * pick(5), 4 * PART};
        views[root] = (View){whole, root, WORDS};
        views[ROOTS + root] = (View){
            clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, NULL), root, PART};
    }
    cl_event last;
    CL_CHECK(clEnqueueMarkerWithWaitList(queues[0], 0, NULL, &last));
    for (int i = 0; i < STEPS; i++) {
        View a = views[pick(2 * ROOTS)], b = views[pick(2 * ROOTS)];
        step(queues[pick(4) == 0], kernels, a, b, &last);
    }
    CL_CHECK(clWaitForEvents(1, &last));
    CL_CHECK(clReleaseEvent(last));
    for (int root = 0; root < ROOTS; root++) {
        cl_uint words[WORDS];
        if (root > 0)
            CL_CHECK(clEnqueueCopyBuffer(cl->queue, views[root].handle, views[0].handle, 0, 0,
                                         sizeof words, 0, NULL, NULL));
        read_buffer(cl, views[0].handle, sizeof words, words);
        workload_print_exact(workload_hash(0, words, sizeof words));
    }
    for (int i = 0; i < 2 * ROOTS; i++)
        CL_CHECK(clReleaseMemObject(views[i].handle));
}

int main(int argc, char **argv)
{
    const char *platform = getenv("PLATFORM");
    Setup cl = open_device(platform ? atoi(platform) : 0, 0, source, NULL);
    cl_command_queue loose =
        clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_command_queue queues[2] = {
        cl.queue, loose ? loose : clCreateCommandQueue(cl.context, cl.device, 0, NULL)};
    cl_kernel kernels[KERNELS];
    for (int i = 0; i < KERNELS; i++)
        kernels[i] = create_kernel(&cl, names[i]);
    for (int i = 0; argc == 3 && i < atoi(argv[2]); i++) {
        seed = atoi(argv[1]) + i;
        run_seed(&cl, queues, kernels);
    }
}

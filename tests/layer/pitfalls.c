// Programs that a layer easily gets wrong. PoCL specializes its kernels here, as it does by default.
//
// RUN: rm -rf %t.d && mkdir -p %t.d/a %t.d/b && cd %t.d && %compile %s -o %t
// RUN: %split WEFT_SHARE=30 WEFT_MEMORY=copy POCL_WORK_GROUP_SPECIALIZATION=1 %t 2>&1 | count 0
// RUN: %summary | FileCheck %s
// CHECK-DAG: sizes: split 1
// CHECK-DAG: halves: split 1
// CHECK-DAG: copies: split 2
// CHECK-DAG: counts: split {{[1-3]}}

#include <pthread.h>
#include <unistd.h>

#include "Inputs/open_device.h"

enum { N = 4096, LARGE = 192000 };
static Setup cl;

static cl_program build(const char *source)
{
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    CL_CHECK(clBuildProgram(program, 1, &cl.device, "-I.", NULL, NULL));
    return program;
}

static cl_mem zeros(size_t count)
{
    return clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, 4 * count, allocate(count, 4), NULL);
}

static cl_event run(cl_program program, const char *name, size_t items, size_t group, cl_mem to,
                    cl_mem from)
{
    cl_event done;
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    SET_ARG(kernel, 0, to);
    if (from)
        SET_ARG(kernel, 1, from);
    CL_CHECK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, &group, 0, NULL, &done));
    return done;
}

static void expect_all(const char *what, cl_mem buffer, size_t count, int value)
{
    int *host = allocate(count, 4);
    CL_CHECK(clEnqueueReadBuffer(cl.queue, buffer, 1, 0, 4 * count, host, 0, NULL, NULL));
    for (size_t i = 0; i < count; i++)
        expect_equal(what, i, host[i], value);
}

static void write_file(const char *name, const char *text)
{
    FILE *file = fopen(name, "w");
    fputs(text, file);
    fclose(file);
}

static void small_slab_of_large_grid(void)
{
    cl_mem out = zeros(LARGE);
    run(cl.program, "sizes", LARGE, 192, out, NULL);
    expect_all("sizes", out, LARGE, 1000 + LARGE / 3 + 1);
}

static void components_of_one_vector(void)
{
    cl_mem out = zeros(N / 2);
    run(cl.program, "halves", N, 64, out, NULL);
    expect_all("halves", out, N / 2, 0x10001);
}

static void code_that_clang_does_not_see(void)
{
    cl_program hidden = build("kernel void sets(global int *x) {\n#ifndef __SPIR__\n"
                              "x[get_global_id(0)] = 5;\n#endif\n}");
    cl_mem in = zeros(N), out = zeros(N);
    run(cl.program, "copies", N, 64, out, in);
    run(hidden, "sets", N, 64, in, NULL);
    run(cl.program, "copies", N, 64, out, in);
    expect_all("hidden store", out, N, 5);
    run(build("kernel void newer(global int *x) { int i = get_global_id(0);"
              "if (__OPENCL_C_VERSION__ >= 200) x[i] = 7; else x[i / 2] = 7; }"),
        "newer", N, 64, out, NULL);
    expect_all("version", out, N, 7);
}

static void other_headers(void)
{
    const char *source = "#include \"v.h\"\nkernel void k(global int *x) { x[get_global_id(0)] = V; }";
    write_file("a/v.h", "#define V 1\n");
    write_file("b/v.h", "#define V 2\n");
    write_file("b/next.h", "#define V 3\n");
    chdir("a");
    cl_program first = build(source);
    chdir("../b");
    cl_program second = build(source);
    cl_mem out = zeros(N);
    run(first, "k", N, 64, out, NULL);
    expect_all("other folder", out, N, 1);
    rename("next.h", "v.h");
    run(second, "k", N, 64, out, NULL);
    expect_all("renamed header", out, N, 2);
}

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int called;

static void wait_for_launcher(cl_mem memory, void *data)
{
    pthread_mutex_lock(&held);
    pthread_mutex_unlock(&held);
    called++;
}

static void enqueue_more(cl_event event, cl_int status, void *buffer)
{
    static const int one = 1;
    CL_CHECK(clEnqueueWriteBuffer(cl.queue, buffer, 0, 0, 4, &one, 0, NULL, NULL));
    called++;
}

static void *ask_late(void *event)
{
    usleep(100000);
    CL_CHECK(clSetEventCallback(event, CL_COMPLETE, enqueue_more, zeros(1)));
    return NULL;
}

// An open user event lets the slow kernel pass to the driver, so that the next launch waits for it.
static cl_event start_slow_kernel(cl_mem counter)
{
    cl_event open = clCreateUserEvent(cl.context, NULL);
    cl_event done = run(cl.program, "slow", 1, 1, counter, NULL);
    clSetUserEventStatus(open, CL_COMPLETE);
    return done;
}

static void callbacks_that_wait(void)
{
    cl_mem out = zeros(N), doomed = zeros(1);
    run(cl.program, "counts", N, 64, out, NULL);

    clReleaseEvent(start_slow_kernel(doomed));
    clSetMemObjectDestructorCallback(doomed, wait_for_launcher, NULL);
    clReleaseMemObject(doomed);
    pthread_mutex_lock(&held);
    run(cl.program, "counts", N, 64, out, NULL);
    pthread_mutex_unlock(&held);
    while (called < 1)
        usleep(1000);
    usleep(100000);

    pthread_t other;
    pthread_create(&other, NULL, ask_late, start_slow_kernel(zeros(1)));
    run(cl.program, "counts", N, 64, out, NULL);
    pthread_join(other, NULL);
    while (called < 2)
        usleep(1000);
    expect_all("counts", out, N, 3);
}

int main(void)
{
    cl = open_device(0, 1,
                     "#define I get_global_id(0)\n"
                     "kernel void sizes(global int *x) { uint n = get_global_size(0);"
                     "  x[I] = get_num_groups(0) + n / 3 + (n > 100000) + get_group_id(0) - I / 192; }"
                     "kernel void halves(global uchar4 *x) {"
                     "  if (I < 2048) x[I].xy = (uchar2)(1, 0); else x[4095 - I].zw = (uchar2)(1, 0); }"
                     "kernel void copies(global int *to, global int *from) { to[I] = from[I]; }"
                     "kernel void counts(global int *x) { x[I]++; }"
                     "kernel void slow(global int *x) { for (int i = 0; i < 1 << 27; i++) atomic_inc(x); }",
                     "");
    small_slab_of_large_grid();
    components_of_one_vector();
    code_that_clang_does_not_see();
    other_headers();
    callbacks_that_wait();
}

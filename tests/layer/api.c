// Events, errors, queries and threads behave as they do unsplit. The program's device is `pthread`,
// since `basic` deadlocks at a user event.
//
// RUN: %compile %s -o %t && %unsplit %t > %t.want
// RUN: for settings in WEFT_SHARE=50 "WEFT_SHARE=0 WEFT_MEMORY=copy" WEFT_PLACE=auto \
// RUN:     "WEFT_PLACE=corun WEFT_MEMORY=copy"; do \
// RUN:   %split $settings %t | diff - %t.want || exit 1; done
// RUN: %summary | FileCheck %s
// CHECK: spin: split {{[1-9][0-9]*}}, {{.*}}a user event is open
// CHECK: sized: split 1, whole 0
// CHECK: race: split 1, whole 0

#include "Inputs/open_device.h"
#include "workload.h"

#include <pthread.h>
#include <stdatomic.h>

static const char source[] =
    "kernel void spin(global uint *x, int turns, local uint *room) {\n"
    "  uint v = room[get_local_id(0)] = x[get_global_id(0)];\n"
    "  for (int i = 0; i < turns; i++) v = v * v + 7;\n"
    "  x[get_global_id(0)] += turns ? v & 1 : 1;\n"
    "}\n"
    "kernel __attribute__((reqd_work_group_size(16, 1, 1)))\n"
    "void sized(global uint *x, global uint *none) { x[get_global_id(0)] += !none; }\n"
    "kernel void race(global uint *x) { *x = get_group_id(0) < get_num_groups(0) / 2 ? 1 : 256; }\n";

enum { ITEMS = 1024, THREADS = 3, TURNS = 100 };
static const size_t items = ITEMS, group = 16;
static Setup cl;
static cl_mem buffer;

static cl_kernel spin(cl_mem on, int turns)
{
    cl_kernel kernel = create_kernel(&cl, "spin");
    SET_ARG(kernel, 0, on);
    SET_ARG(kernel, 1, turns);
    CL_CHECK(clSetKernelArg(kernel, 2, 4 * group, NULL));
    return kernel;
}

static cl_int launch(cl_kernel kernel, const size_t *local, cl_event *after, cl_event *done)
{
    return clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, local, !!after, after, done);
}

static void show(const char *what, cl_mem of)
{
    cl_uint words[ITEMS];
    read_buffer(&cl, of, sizeof words, words);
    printf("%s: %" PRIx64 "\n", what, workload_hash(0, words, sizeof words));
}

static cl_uint info(cl_event event, cl_event_info name)
{
    cl_uint value;
    CL_CHECK(clGetEventInfo(event, name, sizeof value, &value, NULL));
    return value;
}

static void profile(void)
{
    cl_event events[2];
    cl_ulong times[8];
    cl_kernel kernel = spin(buffer, 10000);
    CL_CHECK(launch(kernel, &group, NULL, events));
    CL_CHECK(clWaitForEvents(1, events));
    printf("without profiling: %d\n",
           clGetEventProfilingInfo(*events, CL_PROFILING_COMMAND_END, 8, times, NULL));
    cl.queue = clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_PROFILING_ENABLE, NULL);
    double start = workload_now();
    CL_CHECK(launch(kernel, &group, NULL, &events[0]));
    CL_CHECK(launch(kernel, &group, events, &events[1]));
    CL_CHECK(clWaitForEvents(2, events));
    double elapsed = 1e9 * (workload_now() - start);
    for (int i = 0; i < 8; i++)
        CL_CHECK(clGetEventProfilingInfo(events[i / 4], CL_PROFILING_COMMAND_QUEUED + i % 4, 8,
                                         &times[i], NULL));
    // A step of the loop takes more than a tenth of a nanosecond.
    printf("in order: %d, long enough: %d, short enough: %d\n",
           times[0] <= times[1] && times[1] <= times[2] && times[3] <= times[6],
           times[3] - times[2] > ITEMS * 10000 / 10, times[7] - times[2] <= 1.01 * elapsed);
    CL_CHECK(clRetainEvent(*events));
    CL_CHECK(clReleaseEvent(*events));
    cl_command_queue owner;
    CL_CHECK(clGetEventInfo(*events, CL_EVENT_COMMAND_QUEUE, sizeof owner, &owner, NULL));
    printf("type %x, status %d, queue %d\n", info(*events, CL_EVENT_COMMAND_TYPE),
           info(*events, CL_EVENT_COMMAND_EXECUTION_STATUS), owner == cl.queue);
}

static atomic_uint seen;
static void note(cl_event event, cl_int status, void *unused)
{
    seen = info(event, CL_EVENT_COMMAND_TYPE);
}

static void gate(void)
{
    cl_event user = clCreateUserEvent(cl.context, NULL), done;
    cl_kernel kernel = spin(buffer, 0);
    CL_CHECK(launch(kernel, &group, &user, NULL));
    CL_CHECK(launch(kernel, &group, NULL, &done));
    printf("held back: %d\n", info(done, CL_EVENT_COMMAND_EXECUTION_STATUS) != CL_COMPLETE);
    CL_CHECK(clSetUserEventStatus(user, CL_COMPLETE));
    CL_CHECK(launch(kernel, &group, NULL, &done));
    CL_CHECK(clWaitForEvents(1, &done));
    CL_CHECK(clSetEventCallback(done, CL_COMPLETE, note, NULL));
    while (!seen) {
    }
    printf("callback: %x\n", seen);
    show("gated", buffer);
}

static void errors(void)
{
    const size_t odd = 24, other = 32, huge = 1 << 20;
    cl_kernel kernel = create_kernel(&cl, "sized");
    printf("no arguments: %d\n", launch(kernel, &group, NULL, NULL));
    SET_ARG(kernel, 0, buffer);
    CL_CHECK(clSetKernelArg(kernel, 1, sizeof buffer, NULL));
    printf("groups: %d %d\n", launch(kernel, &odd, NULL, NULL), launch(kernel, &other, NULL, NULL));
    printf("too large: %d\n", clEnqueueNDRangeKernel(cl.queue, spin(buffer, 0), 1, NULL, &huge,
                                                     &huge, 0, NULL, NULL));
    printf("dimensions: %d\n",
           clEnqueueNDRangeKernel(cl.queue, kernel, 0, NULL, &items, &group, 0, NULL, NULL));
    CL_CHECK(launch(kernel, &group, NULL, NULL));
    show("sized", buffer);

    char text[sizeof source];
    cl_uint count;
    CL_CHECK(clGetProgramInfo(cl.program, CL_PROGRAM_SOURCE, sizeof text, text, NULL));
    CL_CHECK(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    printf("source %d, arguments %u\n", strcmp(text, source), count);
}

static void race(void)
{
    cl_uint winner = 0;
    cl_mem cell = create_buffer(&cl, CL_MEM_READ_WRITE, sizeof winner, &winner);
    cl_kernel kernel = create_kernel(&cl, "race");
    SET_ARG(kernel, 0, cell);
    CL_CHECK(launch(kernel, &group, NULL, NULL));
    read_buffer(&cl, cell, sizeof winner, &winner);
    printf("one store wins: %d\n", winner == 1 || winner == 256);
}

// The threads share a queue and a buffer, and each has one of both to itself.
static void *work(void *own)
{
    cl_command_queue queue = clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    cl_kernel on_shared = spin(buffer, 0), on_own = spin(own, 0);
    for (int i = 0; i < TURNS; i++) {
        CL_CHECK(launch(on_shared, &group, NULL, NULL));
        CL_CHECK(clEnqueueNDRangeKernel(queue, on_own, 1, NULL, &items, &group, 0, NULL, NULL));
    }
    CL_CHECK(clFinish(queue));
    CL_CHECK(clReleaseCommandQueue(queue));
    return NULL;
}

int main(void)
{
    static cl_uint zeros[ITEMS];
    cl = open_device(0, 1, source, "");
    buffer = create_buffer(&cl, CL_MEM_READ_WRITE, sizeof zeros, zeros);
    profile();
    gate();
    errors();
    race();
    pthread_t threads[THREADS];
    cl_mem own[THREADS];
    for (int i = 0; i < THREADS; i++) {
        own[i] = create_buffer(&cl, CL_MEM_READ_WRITE, sizeof zeros, zeros);
        pthread_create(&threads[i], NULL, work, own[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        show("own", own[i]);
    }
    show("shared", buffer);
}

// The same launches in plain OpenCL: all threads share one in-order queue, and each waits for its
// own kernel. A thread makes its kernel object and maps its array only once.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_context context;
static cl_command_queue queue;
static cl_program program;

static void check(cl_int code) {
  if (code == CL_SUCCESS)
    return;
  fprintf(stderr, "launches: OpenCL error %d\n", code);
  exit(1);
}

// Devices are numbered as Weft numbers them.
static cl_device_id named_device(void) {
  enum { MOST = 64 };
  const char *name = getenv("WEFT_DEVICE");
  const cl_uint wanted = name && strchr(name, ':') ? atoi(strchr(name, ':') + 1) : 0;
  cl_platform_id platforms[MOST];
  cl_device_id devices[MOST];
  cl_uint platform_count = 0, count = 0;
  check(clGetPlatformIDs(MOST, platforms, &platform_count));
  for (cl_uint p = 0, more; p < platform_count && p < MOST && count < MOST; p++)
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST - count, devices + count, &more) == 0)
      count += more;
  check(wanted < count && wanted < MOST ? CL_SUCCESS : CL_DEVICE_NOT_FOUND);
  return devices[wanted];
}

static void open_device(void) {
  const char *source = "kernel void add(global uint *a, uint c) { a[get_global_id(0)] += c; }";
  cl_device_id device = named_device();
  cl_int code;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check(code);
  queue = clCreateCommandQueue(context, device, 0, &code);
  check(code);
  program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
  check(clBuildProgram(program, 1, &device, "", NULL, NULL));
}

static _Thread_local cl_kernel kernel;
static _Thread_local cl_mem buffer;

static void add(int n, unsigned *a, unsigned c) {
  if (!context)
    open_device();
  if (!kernel) {
    kernel = clCreateKernel(program, "add", NULL);
    buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, n * sizeof *a, a, NULL);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
  }
  const size_t items = n, group = 256;
  cl_event done;
  check(clSetKernelArg(kernel, 1, sizeof c, &c));
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, &done));
  check(clWaitForEvents(1, &done));
  clReleaseEvent(done);
}

static void fetch(int n, unsigned *a) {
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, n * sizeof *a, a, 0, NULL, NULL));
}

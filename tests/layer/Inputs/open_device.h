#include "setup.h"

/* Like setup_open(), but for any device, and with build options. */
static inline Setup open_device(int platform, int device, const char *source, const char *options)
{
    cl_platform_id platforms[4];
    cl_device_id devices[4];
    CL_CHECK(clGetPlatformIDs(4, platforms, NULL));
    CL_CHECK(clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, 4, devices, NULL));
    Setup cl = {devices[device]};
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
    cl.queue = clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    cl.program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    CL_CHECK(clBuildProgram(cl.program, 1, &cl.device, options, NULL, NULL));
    return cl;
}

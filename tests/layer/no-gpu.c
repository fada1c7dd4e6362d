// Where there are two devices and no GPU, a program that asks for one gets the last.
//
// RUN: %compile %s -o %t
// RUN: %split %t | grep -x '0 pthread 0'
// RUN: %split WEFT_DEVICE=opencl:0 %t | grep -x -- '-1  -1'

#include "setup.h"

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    char name[256] = "";
    CL_CHECK(clGetPlatformIDs(1, &platform, NULL));
    cl_int found = clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), made;
    if (found == CL_SUCCESS)
        CL_CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    clCreateContextFromType(properties, CL_DEVICE_TYPE_GPU, NULL, NULL, &made);
    printf("%d %.7s %d\n", found, name, made);
}

/* run_file FILE OPTIONS [binary | edit]: launches each kernel of FILE twice, with a buffer and
 * perhaps an image, and prints a hash of the buffer. With `binary` it goes
 * through the program's binary; with `edit` it adds a line to `factor.h` after the build. */
#include "open_device.h"
#include "workload.h"

#include <unistd.h>

enum { WORDS = 1024 };

static cl_program reload(const Setup *cl)
{
    size_t size;
    CL_CHECK(clGetProgramInfo(cl->program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = allocate(size, 1);
    CL_CHECK(clGetProgramInfo(cl->program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program again =
        clCreateProgramWithBinary(cl->context, 1, &cl->device, &size, &binary, NULL, NULL);
    CL_CHECK(clBuildProgram(again, 1, &cl->device, NULL, NULL, NULL));
    return again;
}

int main(int argc, char **argv)
{
    static char source[1 << 16];
    const char *mode = argc > 3 ? argv[3] : "";
    fread(source, 1, sizeof source - 1, fopen(argv[1], "r"));
    Setup cl = open_device(0, 0, source, argv[2]);
    if (strcmp(mode, "binary") == 0)
        cl.program = reload(&cl);
    if (strcmp(mode, "edit") == 0)
        system("echo '#define EDITED' >> factor.h");
    chdir("/");

    cl_uint count, words[WORDS] = {0};
    cl_mem buffer = create_buffer(&cl, CL_MEM_READ_WRITE, sizeof words, words);
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc layout = {CL_MEM_OBJECT_IMAGE2D, WORDS, 1};
    cl_mem image = clCreateImage(cl.context, CL_MEM_READ_WRITE, &format, &layout, NULL, NULL);
    cl_kernel kernels[32];
    CL_CHECK(clCreateKernelsInProgram(cl.program, 32, kernels, &count));
    for (cl_uint i = 0; i < count; i++) {
        SET_ARG(kernels[i], 0, buffer);
        clSetKernelArg(kernels[i], 1, sizeof image, &image);
        for (int turn = 0; turn < 2; turn++)
            launch_1d(&cl, kernels[i], WORDS / 16, 16);
    }
    read_buffer(&cl, buffer, sizeof words, words);
    workload_print_exact(workload_hash(0, words, sizeof words));
}

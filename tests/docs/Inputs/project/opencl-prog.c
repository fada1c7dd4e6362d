#include "setup.h"

int main(void) {
  const size_t count = 4096, group = 64;
  Setup cl = setup_open("kernel void square(global int *a) {"
                        "  int i = get_global_id(0);"
                        "  a[i] = i * i;"
                        "}");
  cl_kernel kernel = create_kernel(&cl, "square");
  cl_mem buffer = create_buffer(&cl, CL_MEM_READ_WRITE, count * sizeof(int), NULL);
  SET_ARG(kernel, 0, buffer);
  CL_CHECK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &count, &group, 0, NULL, NULL));
  int *squares = allocate(count, sizeof(int));
  read_buffer(&cl, buffer, count * sizeof(int), squares);
  for (int i = 0; i < count; i++)
    expect_equal("squares", i, squares[i], i * i);
}

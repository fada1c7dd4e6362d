CC = gcc
CFLAGS = -O2 -fopenmp

.PHONY: all check

all:
	$(CC) $(CFLAGS) prog.c -o prog

# Fails if a loop is on lanes, which gives `weft bisect` a culprit.
check:
	./prog && ! nm prog | grep '\.weft'

opencl-prog: opencl-prog.c
	clang -w -I$(ROOT)/benchmarks/workloads/opencl $< -l:libOpenCL.so.1 -lm -o $@

main.o: CFLAGS =

kernels.o: kernels.cu
	weftc++ -c $<

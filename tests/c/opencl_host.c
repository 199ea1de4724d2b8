/* Builds an OpenCL program on PoCL, with warnings as errors, and prints its kernels' names.
 * Given a kernel's name too, it runs that on a 2 x 3 tensor with the arguments of Softmax. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_POCL 77
#define CHECK(status) \
  if ((status) != CL_SUCCESS) return fprintf(stderr, "failed: %s\n", #status), 1

static char source[1 << 22], text[1 << 18];

static cl_device_id pocl_device(void) {
  cl_platform_id platforms[16];
  cl_device_id device = NULL;
  cl_uint count = 0;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = 0; i < count && i < 16; i++) {
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof text, text, NULL);
    if (strstr(text, "Portable Computing Language"))
      clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL);
  }
  return device;
}

static int run(cl_context context, cl_device_id device, cl_kernel kernel) {
  float in[6] = {1, 2, 3, 0, 0, 0}, out[6], beta = 2;
  cl_uint shape[2] = {2, 3}, rank = 2, axis = 1;
  const size_t rows = 2;
  cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof in, in, NULL);
  cl_mem y = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof out, NULL, NULL);
  cl_mem dims = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof shape, shape, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  for (cl_uint side = 0; side < 2; side++) {
    CHECK(clSetKernelArg(kernel, 3 * side, sizeof x, side ? &y : &x));
    CHECK(clSetKernelArg(kernel, 3 * side + 1, sizeof dims, &dims));
    CHECK(clSetKernelArg(kernel, 3 * side + 2, sizeof rank, &rank));
  }
  CHECK(clSetKernelArg(kernel, 6, sizeof axis, &axis));
  CHECK(clSetKernelArg(kernel, 7, sizeof beta, &beta));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &rows, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(queue, y, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
  for (int i = 0; i < 6; i++) printf("%.7f\n", out[i]);
  return 0;
}

int main(int argc, char **argv) {
  const char *start = source;
  cl_device_id device = pocl_device();
  if (!device) return NO_POCL;
  if (fread(source, 1, sizeof source, stdin) == sizeof source) return 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &start, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "-Werror -cl-std=CL1.2", NULL, NULL) != CL_SUCCESS) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    return fputs(text, stderr), 1;
  }
  if (argc > 1) return run(context, device, clCreateKernel(program, argv[1], NULL));
  CHECK(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
  return puts(text) < 0;
}

/* ScatterElements on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub ScatterElements --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): BOOL_8, FLOAT_16, FLOAT_32
 * in1 (in[1]): INT_32
 * in2 (in[2]): BOOL_8, FLOAT_16, FLOAT_32
 * out0 (out[0]): BOOL_8, FLOAT_16, FLOAT_32
 * axis: UINT_32; optional; default "0"
 * reduction: UINT_32; optional; default "0"
 *
 * A tensor comes with its shape and rank. One that is left out is a null pointer, and a scalar
 * that is left out is passed as its default.
 * The GPU backend caches programs by name, so a copy for other datatypes needs a name of its own.
 */
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunused-parameter"
#endif

enum {
  QNN_OPS_SCATTER_ELEMENTS_REDUCTION_NONE = 0,
  QNN_OPS_SCATTER_ELEMENTS_REDUCTION_ADD = 1,
  QNN_OPS_SCATTER_ELEMENTS_REDUCTION_MUL = 2,
  QNN_OPS_SCATTER_ELEMENTS_REDUCTION_MAX = 3
};

__kernel void qnn_scatter_elements_bool_8(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const int *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const uchar *in2, __global const uint *in2_shape, const uint in2_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank,
    const uint axis,
    const uint reduction) {
  /* TODO: write the body here. */
}

__kernel void qnn_scatter_elements_float_16(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const int *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const half *in2, __global const uint *in2_shape, const uint in2_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank,
    const uint axis,
    const uint reduction) {
  /* TODO: write the body here. */
}

__kernel void qnn_scatter_elements_float_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const int *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const float *in2, __global const uint *in2_shape, const uint in2_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank,
    const uint axis,
    const uint reduction) {
  /* TODO: write the body here. */
}

/* ElementWiseEqual on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub ElementWiseEqual --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): BOOL_8, FLOAT_16, FLOAT_32, INT_32
 * in1 (in[1]): BOOL_8, FLOAT_16, FLOAT_32, INT_32
 * out0 (out[0]): BOOL_8, UINT_8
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

__kernel void qnn_element_wise_equal_bool_8(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const uchar *in1, __global const uint *in1_shape, const uint in1_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_equal_bool_8_to_uint_8(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const uchar *in1, __global const uint *in1_shape, const uint in1_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_equal_float_16_to_bool_8(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const half *in1, __global const uint *in1_shape, const uint in1_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_equal_float_16_to_uint_8(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const half *in1, __global const uint *in1_shape, const uint in1_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_equal_float_32_to_bool_8(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const float *in1, __global const uint *in1_shape, const uint in1_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_equal_float_32_to_uint_8(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const float *in1, __global const uint *in1_shape, const uint in1_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_equal_int_32_to_bool_8(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const int *in1, __global const uint *in1_shape, const uint in1_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_equal_int_32_to_uint_8(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const int *in1, __global const uint *in1_shape, const uint in1_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

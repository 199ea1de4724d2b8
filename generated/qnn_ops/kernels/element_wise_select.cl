/* ElementWiseSelect on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub ElementWiseSelect --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): BOOL_8, INT_32, UINT_8
 * in1 (in[1]): FLOAT_16, FLOAT_32, INT_32, UFIXED_POINT_4
 * in2 (in[2]): FLOAT_16, FLOAT_32, INT_32, UFIXED_POINT_4
 * out0 (out[0]): FLOAT_16, FLOAT_32, INT_32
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

__kernel void qnn_element_wise_select_bool_8_to_float_16(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const half *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const half *in2, __global const uint *in2_shape, const uint in2_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_select_bool_8_to_float_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const float *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const float *in2, __global const uint *in2_shape, const uint in2_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_select_bool_8_to_int_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const int *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const int *in2, __global const uint *in2_shape, const uint in2_rank,
    __global int *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_select_int_32_to_float_16(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const half *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const half *in2, __global const uint *in2_shape, const uint in2_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_select_int_32_to_float_32(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const float *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const float *in2, __global const uint *in2_shape, const uint in2_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_select_int_32(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const int *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const int *in2, __global const uint *in2_shape, const uint in2_rank,
    __global int *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_select_uint_8_to_float_16(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const half *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const half *in2, __global const uint *in2_shape, const uint in2_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_select_uint_8_to_float_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const float *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const float *in2, __global const uint *in2_shape, const uint in2_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_select_uint_8_to_int_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const int *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const int *in2, __global const uint *in2_shape, const uint in2_rank,
    __global int *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

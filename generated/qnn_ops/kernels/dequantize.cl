/* Dequantize on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub Dequantize --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): SFIXED_POINT_8, UFIXED_POINT_4, UFIXED_POINT_8
 * out0 (out[0]): FLOAT_16, FLOAT_32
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

__kernel void qnn_dequantize_sfixed_point_8_to_float_16(
    __global const char *in0, __global const uint *in0_shape, const uint in0_rank, const float in0_scale, const int in0_offset,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_dequantize_sfixed_point_8_to_float_32(
    __global const char *in0, __global const uint *in0_shape, const uint in0_rank, const float in0_scale, const int in0_offset,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_dequantize_ufixed_point_4_to_float_16(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank, const float in0_scale, const int in0_offset,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_dequantize_ufixed_point_4_to_float_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank, const float in0_scale, const int in0_offset,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_dequantize_ufixed_point_8_to_float_16(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank, const float in0_scale, const int in0_offset,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_dequantize_ufixed_point_8_to_float_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank, const float in0_scale, const int in0_offset,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

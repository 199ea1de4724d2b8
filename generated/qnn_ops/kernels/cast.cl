/* Cast on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub Cast --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): BOOL_8, FLOAT_16, FLOAT_32, INT_32, INT_64, UINT_32, UINT_8
 * out0 (out[0]): BOOL_8, FLOAT_16, FLOAT_32, INT_32, UINT_32, UINT_8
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

__kernel void qnn_cast_bool_8(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_bool_8_to_float_16(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_bool_8_to_float_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_bool_8_to_int_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global int *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_bool_8_to_uint_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uint *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_bool_8_to_uint_8(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_16_to_bool_8(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_16(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_16_to_float_32(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_16_to_int_32(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global int *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_16_to_uint_32(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uint *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_16_to_uint_8(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_32_to_bool_8(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_32_to_float_16(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_32_to_int_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global int *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_32_to_uint_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uint *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_float_32_to_uint_8(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_32_to_bool_8(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_32_to_float_16(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_32_to_float_32(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_32(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global int *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_32_to_uint_32(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uint *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_32_to_uint_8(
    __global const int *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_64_to_bool_8(
    __global const long *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_64_to_float_16(
    __global const long *in0, __global const uint *in0_shape, const uint in0_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_64_to_float_32(
    __global const long *in0, __global const uint *in0_shape, const uint in0_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_64_to_int_32(
    __global const long *in0, __global const uint *in0_shape, const uint in0_rank,
    __global int *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_64_to_uint_32(
    __global const long *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uint *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_int_64_to_uint_8(
    __global const long *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_32_to_bool_8(
    __global const uint *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_32_to_float_16(
    __global const uint *in0, __global const uint *in0_shape, const uint in0_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_32_to_float_32(
    __global const uint *in0, __global const uint *in0_shape, const uint in0_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_32_to_int_32(
    __global const uint *in0, __global const uint *in0_shape, const uint in0_rank,
    __global int *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_32(
    __global const uint *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uint *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_32_to_uint_8(
    __global const uint *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_8_to_bool_8(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_8_to_float_16(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_8_to_float_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_8_to_int_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global int *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_8_to_uint_32(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uint *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_cast_uint_8(
    __global const uchar *in0, __global const uint *in0_shape, const uint in0_rank,
    __global uchar *out0, __global const uint *out0_shape, const uint out0_rank) {
  /* TODO: write the body here. */
}

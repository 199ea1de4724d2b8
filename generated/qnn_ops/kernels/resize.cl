/* Resize on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub Resize --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): FLOAT_16, FLOAT_32
 * out0 (out[0]): FLOAT_16, FLOAT_32
 * exclude_outside: BOOL_8; optional; default "0"
 * transformation_mode: UINT_32; optional; default "0"
 * interpolation_mode: UINT_32; optional; default "0"
 * nearest_mode: UINT_32; optional; default "0"
 * cubic_coeff: FLOAT_32; optional; default "-0.75"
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
  QNN_OPS_RESIZE_TRANSFORMATION_MODE_HALF_PIXEL = 0,
  QNN_OPS_RESIZE_TRANSFORMATION_MODE_PYTORCH_HALF_PIXEL = 1,
  QNN_OPS_RESIZE_TRANSFORMATION_MODE_ALIGN_CORNERS = 2,
  QNN_OPS_RESIZE_TRANSFORMATION_MODE_ASYMMETRIC = 3
};

enum {
  QNN_OPS_RESIZE_INTERPOLATION_MODE_NEAREST = 0,
  QNN_OPS_RESIZE_INTERPOLATION_MODE_LINEAR = 1,
  QNN_OPS_RESIZE_INTERPOLATION_MODE_CUBIC = 2
};

enum {
  QNN_OPS_RESIZE_NEAREST_MODE_ROUND_PREFER_FLOOR = 0,
  QNN_OPS_RESIZE_NEAREST_MODE_ROUND_PREFER_CEIL = 1,
  QNN_OPS_RESIZE_NEAREST_MODE_FLOOR = 2,
  QNN_OPS_RESIZE_NEAREST_MODE_CEIL = 3
};

__kernel void qnn_resize_float_16(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank,
    const uchar exclude_outside,
    const uint transformation_mode,
    const uint interpolation_mode,
    const uint nearest_mode,
    const float cubic_coeff) {
  /* TODO: write the body here. */
}

__kernel void qnn_resize_float_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank,
    const uchar exclude_outside,
    const uint transformation_mode,
    const uint interpolation_mode,
    const uint nearest_mode,
    const float cubic_coeff) {
  /* TODO: write the body here. */
}

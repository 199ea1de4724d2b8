/* InstanceNorm on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub InstanceNorm --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): FLOAT_16, FLOAT_32; shape "[..., channel]"
 * in1 (in[1]): FLOAT_16, FLOAT_32; shape "[channel]"
 * in2 (in[2]): FLOAT_16, FLOAT_32; optional; shape "[channel]"; default "0"
 * out0 (out[0]): FLOAT_16, FLOAT_32
 * epsilon: FLOAT_32; optional; default "1e-12"
 * mode: UINT_32; optional; default "0"
 * normalize_variance: BOOL_8; optional; default "1"
 * region: UINT_32; optional; default "0"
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
  QNN_OPS_INSTANCE_NORM_MODE_MU_SIGMA = 0,
  QNN_OPS_INSTANCE_NORM_MODE_RMS = 1
};

enum {
  QNN_OPS_INSTANCE_NORM_REGION_ACROSS_SPATIAL = 0,
  QNN_OPS_INSTANCE_NORM_REGION_ACROSS_CHANNEL = 1,
  QNN_OPS_INSTANCE_NORM_REGION_ACROSS_ALL = 2
};

__kernel void qnn_instance_norm_float_16(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const half *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const half *in2, __global const uint *in2_shape, const uint in2_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank,
    const float epsilon,
    const uint mode,
    const uchar normalize_variance,
    const uint region) {
  /* TODO: write the body here. */
}

__kernel void qnn_instance_norm_float_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const float *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const float *in2, __global const uint *in2_shape, const uint in2_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank,
    const float epsilon,
    const uint mode,
    const uchar normalize_variance,
    const uint region) {
  /* TODO: write the body here. */
}

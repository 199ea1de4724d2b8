/* RoiAlign on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub RoiAlign --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): FLOAT_32; shape "[batch, height, width, num_features]"
 * in1 (in[1]): FLOAT_32; shape "[num_rois, 4]"
 * in2 (in[2]): INT_32, UINT_32; shape "[num_rois]"
 * out0 (out[0]): FLOAT_32; shape "[num_rois, out_height, out_width, num_features]"
 * img_size_ratio: FLOAT_32; shape "[2]"
 * num_samples_y: INT_32; optional; default "-1"
 * num_samples_x: INT_32; optional; default "-1"
 * aligned: BOOL_8; optional; default "0"
 * allow_invalid_roi: BOOL_8; optional; default "0"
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

__kernel void qnn_roi_align_float_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const float *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const uint *in2, __global const uint *in2_shape, const uint in2_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank,
    __global const float *img_size_ratio, __global const uint *img_size_ratio_shape, const uint img_size_ratio_rank,
    const int num_samples_y,
    const int num_samples_x,
    const uchar aligned,
    const uchar allow_invalid_roi) {
  /* TODO: write the body here. */
}

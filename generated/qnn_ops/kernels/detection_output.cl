/* DetectionOutput on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub DetectionOutput --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): FLOAT_32; shape "[batch, num_anchors, num_classes]"
 * in1 (in[1]): FLOAT_32; shape "[batch, num_boxes, 4]"
 * in2 (in[2]): FLOAT_32; shape "[num_anchors*batch, 4]"
 * out0 (out[0]): FLOAT_32; shape "[batch, max_num_detections]"
 * out1 (out[1]): FLOAT_32; shape "[batch, max_num_detections, 4]"
 * out2 (out[2]): INT_32; shape "[batch, max_num_detections]"
 * out3 (out[3]): UINT_32; shape "[batch]"
 * delta_scaling_factors: FLOAT_32; shape "[4]"
 * confidence_threshold: FLOAT_32
 * iou_threshold: FLOAT_32
 * nms_type: UINT_32; optional; default "0"
 * background_class_idx: UINT_32; optional; default "0"
 * use_bg_in_nms: BOOL_8; optional; default "0"
 * output_background: BOOL_8; optional; default "1"
 * share_location: BOOL_8; optional; default "1"
 * nms_eta: FLOAT_32; optional; default "1"
 * detection_limit: INT_32; optional; default "-1"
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
  QNN_OPS_DETECTION_OUTPUT_NMS_TYPE_FAST = 0,
  QNN_OPS_DETECTION_OUTPUT_NMS_TYPE_REGULAR = 1
};

__kernel void qnn_detection_output_float_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const float *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const float *in2, __global const uint *in2_shape, const uint in2_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank,
    __global float *out1, __global const uint *out1_shape, const uint out1_rank,
    __global int *out2, __global const uint *out2_shape, const uint out2_rank,
    __global uint *out3, __global const uint *out3_shape, const uint out3_rank,
    __global const float *delta_scaling_factors, __global const uint *delta_scaling_factors_shape, const uint delta_scaling_factors_rank,
    const float confidence_threshold,
    const float iou_threshold,
    const uint nms_type,
    const uint background_class_idx,
    const uchar use_bg_in_nms,
    const uchar output_background,
    const uchar share_location,
    const float nms_eta,
    const int detection_limit) {
  /* TODO: write the body here. */
}

/* Lstm on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub Lstm --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): FLOAT_16, FLOAT_32
 * in1 (in[1]): FLOAT_16, FLOAT_32; shape "[num_units, input_size]"
 * in2 (in[2]): FLOAT_16, FLOAT_32; shape "[num_units, input_size]"
 * in3 (in[3]): FLOAT_16, FLOAT_32; shape "[num_units, input_size]"
 * in4 (in[4]): FLOAT_16, FLOAT_32; shape "[num_units, output_size]"
 * in5 (in[5]): FLOAT_16, FLOAT_32; shape "[num_units, output_size]"
 * in6 (in[6]): FLOAT_16, FLOAT_32; shape "[num_units, output_size]"
 * in7 (in[7]): FLOAT_16, FLOAT_32; shape "[num_units]"
 * in8 (in[8]): FLOAT_16, FLOAT_32; shape "[num_units]"
 * in9 (in[9]): FLOAT_16, FLOAT_32; shape "[num_units]"
 * in10 (in[10]): FLOAT_16, FLOAT_32; optional; shape "[batch_size, output_size]"; default "0"
 * in11 (in[11]): FLOAT_16, FLOAT_32; optional; shape "[batch_size, num_units]"; default "0"
 * in12 (in[12]): FLOAT_16, FLOAT_32; optional; shape "[num_units]"
 * in13 (in[13]): FLOAT_16, FLOAT_32; optional; shape "[num_units]"
 * in14 (in[14]): FLOAT_16, FLOAT_32; optional; shape "[num_units]"
 * in15 (in[15]): FLOAT_16, FLOAT_32; optional; shape "[num_units]"
 * in16 (in[16]): FLOAT_16, FLOAT_32; optional; shape "[num_units, input_size]"
 * in17 (in[17]): FLOAT_16, FLOAT_32; optional; shape "[num_units, output_size]"
 * in18 (in[18]): FLOAT_16, FLOAT_32; optional; shape "[num_units]"
 * in19 (in[19]): FLOAT_16, FLOAT_32; optional; shape "[num_units]"
 * in20 (in[20]): FLOAT_16, FLOAT_32; optional; shape "[num_units]"
 * in21 (in[21]): FLOAT_16, FLOAT_32; optional; shape "[num_units]"
 * in22 (in[22]): FLOAT_16, FLOAT_32; optional; shape "[output_size, num_units]"
 * in23 (in[23]): FLOAT_16, FLOAT_32; optional; shape "[output_size]"
 * in24 (in[24]): BOOL_8; optional; default "1"
 * out0 (out[0]): FLOAT_16, FLOAT_32
 * out1 (out[1]): FLOAT_16, FLOAT_32; shape "[batch_size, num_units]"
 * out2 (out[2]): FLOAT_16, FLOAT_32; shape "[batch_size, output_size]"
 * out3 (out[3]): FLOAT_16, FLOAT_32; optional; shape "[batch_size, num_units]"
 * out4 (out[4]): FLOAT_16, FLOAT_32; optional; shape "[batch_size, num_units]"
 * out5 (out[5]): FLOAT_16, FLOAT_32; optional; shape "[batch_size, num_units]"
 * out6 (out[6]): FLOAT_16, FLOAT_32; optional; shape "[batch_size, output_size]"
 * out7 (out[7]): FLOAT_16, FLOAT_32; optional; shape "[batch_size, output_size]"
 * direction: UINT_32; optional; default "0"
 * cell_clip_threshold: FLOAT_32; optional; default "0"
 * output_clip_threshold: FLOAT_32; optional; default "0"
 * time_major: BOOL_8; optional; default "1"
 * input_gate_qscale: FLOAT_32; optional; default "0"
 * forget_gate_qscale: FLOAT_32; optional; default "0"
 * cell_gate_qscale: FLOAT_32; optional; default "0"
 * output_gate_qscale: FLOAT_32; optional; default "0"
 * hidden_state_offset: FLOAT_16, FLOAT_32; optional; default "0"
 * hidden_state_qscale: FLOAT_32; optional; default "0"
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
  QNN_OPS_LSTM_DIRECTION_FORWARD = 0,
  QNN_OPS_LSTM_DIRECTION_REVERSE = 1
};

__kernel void qnn_lstm_float_16(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const half *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const half *in2, __global const uint *in2_shape, const uint in2_rank,
    __global const half *in3, __global const uint *in3_shape, const uint in3_rank,
    __global const half *in4, __global const uint *in4_shape, const uint in4_rank,
    __global const half *in5, __global const uint *in5_shape, const uint in5_rank,
    __global const half *in6, __global const uint *in6_shape, const uint in6_rank,
    __global const half *in7, __global const uint *in7_shape, const uint in7_rank,
    __global const half *in8, __global const uint *in8_shape, const uint in8_rank,
    __global const half *in9, __global const uint *in9_shape, const uint in9_rank,
    __global const half *in10, __global const uint *in10_shape, const uint in10_rank,
    __global const half *in11, __global const uint *in11_shape, const uint in11_rank,
    __global const half *in12, __global const uint *in12_shape, const uint in12_rank,
    __global const half *in13, __global const uint *in13_shape, const uint in13_rank,
    __global const half *in14, __global const uint *in14_shape, const uint in14_rank,
    __global const half *in15, __global const uint *in15_shape, const uint in15_rank,
    __global const half *in16, __global const uint *in16_shape, const uint in16_rank,
    __global const half *in17, __global const uint *in17_shape, const uint in17_rank,
    __global const half *in18, __global const uint *in18_shape, const uint in18_rank,
    __global const half *in19, __global const uint *in19_shape, const uint in19_rank,
    __global const half *in20, __global const uint *in20_shape, const uint in20_rank,
    __global const half *in21, __global const uint *in21_shape, const uint in21_rank,
    __global const half *in22, __global const uint *in22_shape, const uint in22_rank,
    __global const half *in23, __global const uint *in23_shape, const uint in23_rank,
    __global const uchar *in24, __global const uint *in24_shape, const uint in24_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank,
    __global half *out1, __global const uint *out1_shape, const uint out1_rank,
    __global half *out2, __global const uint *out2_shape, const uint out2_rank,
    __global half *out3, __global const uint *out3_shape, const uint out3_rank,
    __global half *out4, __global const uint *out4_shape, const uint out4_rank,
    __global half *out5, __global const uint *out5_shape, const uint out5_rank,
    __global half *out6, __global const uint *out6_shape, const uint out6_rank,
    __global half *out7, __global const uint *out7_shape, const uint out7_rank,
    const uint direction,
    const float cell_clip_threshold,
    const float output_clip_threshold,
    const uchar time_major,
    const float input_gate_qscale,
    const float forget_gate_qscale,
    const float cell_gate_qscale,
    const float output_gate_qscale,
    const float hidden_state_offset,
    const float hidden_state_qscale) {
  /* TODO: write the body here. */
}

__kernel void qnn_lstm_float_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global const float *in1, __global const uint *in1_shape, const uint in1_rank,
    __global const float *in2, __global const uint *in2_shape, const uint in2_rank,
    __global const float *in3, __global const uint *in3_shape, const uint in3_rank,
    __global const float *in4, __global const uint *in4_shape, const uint in4_rank,
    __global const float *in5, __global const uint *in5_shape, const uint in5_rank,
    __global const float *in6, __global const uint *in6_shape, const uint in6_rank,
    __global const float *in7, __global const uint *in7_shape, const uint in7_rank,
    __global const float *in8, __global const uint *in8_shape, const uint in8_rank,
    __global const float *in9, __global const uint *in9_shape, const uint in9_rank,
    __global const float *in10, __global const uint *in10_shape, const uint in10_rank,
    __global const float *in11, __global const uint *in11_shape, const uint in11_rank,
    __global const float *in12, __global const uint *in12_shape, const uint in12_rank,
    __global const float *in13, __global const uint *in13_shape, const uint in13_rank,
    __global const float *in14, __global const uint *in14_shape, const uint in14_rank,
    __global const float *in15, __global const uint *in15_shape, const uint in15_rank,
    __global const float *in16, __global const uint *in16_shape, const uint in16_rank,
    __global const float *in17, __global const uint *in17_shape, const uint in17_rank,
    __global const float *in18, __global const uint *in18_shape, const uint in18_rank,
    __global const float *in19, __global const uint *in19_shape, const uint in19_rank,
    __global const float *in20, __global const uint *in20_shape, const uint in20_rank,
    __global const float *in21, __global const uint *in21_shape, const uint in21_rank,
    __global const float *in22, __global const uint *in22_shape, const uint in22_rank,
    __global const float *in23, __global const uint *in23_shape, const uint in23_rank,
    __global const uchar *in24, __global const uint *in24_shape, const uint in24_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank,
    __global float *out1, __global const uint *out1_shape, const uint out1_rank,
    __global float *out2, __global const uint *out2_shape, const uint out2_rank,
    __global float *out3, __global const uint *out3_shape, const uint out3_rank,
    __global float *out4, __global const uint *out4_shape, const uint out4_rank,
    __global float *out5, __global const uint *out5_shape, const uint out5_rank,
    __global float *out6, __global const uint *out6_shape, const uint out6_rank,
    __global float *out7, __global const uint *out7_shape, const uint out7_rank,
    const uint direction,
    const float cell_clip_threshold,
    const float output_clip_threshold,
    const uchar time_major,
    const float input_gate_qscale,
    const float forget_gate_qscale,
    const float cell_gate_qscale,
    const float output_gate_qscale,
    const float hidden_state_offset,
    const float hidden_state_qscale) {
  /* TODO: write the body here. */
}

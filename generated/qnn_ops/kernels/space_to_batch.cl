/* SpaceToBatch on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub SpaceToBatch --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): FLOAT_16, FLOAT_32; shape "[batch, height, width, depth]"
 * out0 (out[0]): FLOAT_16, FLOAT_32; shape "[(batch*block_size[0]*block_size[1]), output_height, output_width, depth]"
 * block_size: UINT_32; shape "[2]"
 * pad_amount: UINT_32; optional; shape "[2, 2]"; default "[[0, 0], [0, 0]]"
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

__kernel void qnn_space_to_batch_float_16(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank,
    __global const uint *block_size, __global const uint *block_size_shape, const uint block_size_rank,
    __global const uint *pad_amount, __global const uint *pad_amount_shape, const uint pad_amount_rank) {
  /* TODO: write the body here. */
}

__kernel void qnn_space_to_batch_float_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank,
    __global const uint *block_size, __global const uint *block_size_shape, const uint block_size_rank,
    __global const uint *pad_amount, __global const uint *pad_amount_shape, const uint pad_amount_rank) {
  /* TODO: write the body here. */
}

/* ElementWiseNeuron on GPU: a stub from qnnspec for QNN 2.39.0 (master page as of 2.35.0).
 * Each kernel's body is yours to write; until then it computes nothing.
 * Do not edit this copy: `qnnspec stub ElementWiseNeuron --backend gpu --into DIR` writes your own.
 *
 * in0 (in[0]): FLOAT_16, FLOAT_32
 * out0 (out[0]): FLOAT_16, FLOAT_32
 * operation: UINT_32
 * alpha: FLOAT_32; optional; default "1 if operation == ELU else 0.2"
 * beta: FLOAT_32; optional; default "0.5 if operation == HARD_SIGMOID else 1"
 * min_value: FLOAT_32; optional
 * max_value: FLOAT_32; optional
 * threshold: FLOAT_32; optional; default "-1"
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
  QNN_OPS_ELEMENT_WISE_NEURON_OPERATION_ELU = 0,
  QNN_OPS_ELEMENT_WISE_NEURON_OPERATION_GELU = 1,
  QNN_OPS_ELEMENT_WISE_NEURON_OPERATION_HARD_SIGMOID = 2,
  QNN_OPS_ELEMENT_WISE_NEURON_OPERATION_HARD_SWISH = 3,
  QNN_OPS_ELEMENT_WISE_NEURON_OPERATION_RELU = 4,
  QNN_OPS_ELEMENT_WISE_NEURON_OPERATION_RELU_MIN_MAX = 5,
  QNN_OPS_ELEMENT_WISE_NEURON_OPERATION_SIGMOID = 6,
  QNN_OPS_ELEMENT_WISE_NEURON_OPERATION_SOFTPLUS = 7,
  QNN_OPS_ELEMENT_WISE_NEURON_OPERATION_TANH = 8
};

__kernel void qnn_element_wise_neuron_float_16(
    __global const half *in0, __global const uint *in0_shape, const uint in0_rank,
    __global half *out0, __global const uint *out0_shape, const uint out0_rank,
    const uint operation,
    const float alpha,
    const float beta,
    const float min_value,
    const float max_value,
    const float threshold) {
  /* TODO: write the body here. */
}

__kernel void qnn_element_wise_neuron_float_32(
    __global const float *in0, __global const uint *in0_shape, const uint in0_rank,
    __global float *out0, __global const uint *out0_shape, const uint out0_rank,
    const uint operation,
    const float alpha,
    const float beta,
    const float min_value,
    const float max_value,
    const float threshold) {
  /* TODO: write the body here. */
}

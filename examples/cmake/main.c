#include <stdio.h>

#include "qnn_ops_gpu.h"

int main(void) {
  const uint32_t dims[] = {2, 3, 4};
  const qnn_ops_tensor x = qnn_ops_make_tensor(QNN_OPS_DATATYPE_FLOAT_16, 3, dims);
  const qnn_ops_param axis = qnn_ops_make_scalar("axis", QNN_OPS_DATATYPE_UINT_32, 1);
  const qnn_ops_config config = {QNN_OPS_OP_SOFTMAX, &x, 1, &x, 1, &axis, 1, 0};
  qnn_ops_result result;

  qnn_ops_validate_gpu(&config, &result);
  for (uint32_t i = 0; i < result.count; i++)
    printf("%s [%s]\n", result.findings[i].message, result.findings[i].rule);
  return 0;
}

/* A stand-in for the few SDK types that the adapter reads, for where the SDK is not at hand.
 * It has their field names, and nothing else of the SDK. */
#ifndef STAND_IN_TYPES_H
#define STAND_IN_TYPES_H
#include <stdint.h>

#define QNN_OPCONFIG_INIT {0}
#define QNN_TENSOR_V2_INIT {0}

enum { QNN_DEFINITION_DEFINED = 1, QNN_PARAMTYPE_TENSOR = 1, QNN_TENSORMEMTYPE_RAW = 0 };

typedef struct { float scale; int32_t offset; } Qnn_ScaleOffset_t;
typedef struct { uint32_t bitwidth; float scale; int32_t offset; } Qnn_BwScaleOffset_t;
typedef struct { int32_t axis; uint32_t numScaleOffsets; Qnn_ScaleOffset_t *scaleOffset; } Qnn_AxisScaleOffset_t;
typedef struct { uint32_t bitwidth; int32_t axis; uint32_t numElements; float *scales; int32_t *offsets; } Qnn_BwAxisScaleOffset_t;
typedef struct {
  int encodingDefinition, quantizationEncoding;
  union {
    Qnn_ScaleOffset_t scaleOffsetEncoding;
    Qnn_BwScaleOffset_t bwScaleOffsetEncoding;
    Qnn_AxisScaleOffset_t axisScaleOffsetEncoding;
    Qnn_BwAxisScaleOffset_t bwAxisScaleOffsetEncoding;
  };
} Qnn_QuantizeParams_t;

#define STAND_IN_TENSOR_FIELDS                   \
  uint32_t id;                                   \
  const char *name;                              \
  uint32_t type, dataFormat, dataType;           \
  Qnn_QuantizeParams_t quantizeParams;           \
  uint32_t rank, *dimensions;                    \
  int memType;                                   \
  struct { void *data; uint32_t dataSize; } clientBuf;

typedef struct { STAND_IN_TENSOR_FIELDS } Qnn_TensorV1_t;
typedef struct { STAND_IN_TENSOR_FIELDS uint8_t *isDynamicDimensions; uint32_t rest[4]; } Qnn_TensorV2_t;
typedef struct { int version; union { Qnn_TensorV1_t v1; Qnn_TensorV2_t v2; }; } Qnn_Tensor_t;

typedef struct {
  int paramType;
  const char *name;
  union {
    struct { uint32_t dataType; union { float floatValue; uint64_t widest; }; } scalarParam;
    Qnn_Tensor_t tensorParam;
  };
} Qnn_Param_t;

typedef struct {
  const char *name, *packageName, *typeName;
  uint32_t numOfParams;
  Qnn_Param_t *params;
  uint32_t numOfInputs;
  Qnn_Tensor_t *inputTensors;
  uint32_t numOfOutputs;
  Qnn_Tensor_t *outputTensors;
} Qnn_OpConfigV1_t;
typedef struct { int version; Qnn_OpConfigV1_t v1; } Qnn_OpConfig_t;

#endif

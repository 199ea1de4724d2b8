cmake_minimum_required(VERSION 3.16)
project(explain_softmax C)

# Give -DQNN_OPS_INCLUDE_DIR=..., or let the Python that has qnnspec say where the headers are.
if(NOT QNN_OPS_INCLUDE_DIR)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -c "import qnn_ops; print(qnn_ops.include_dir())"
    OUTPUT_VARIABLE QNN_OPS_INCLUDE_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

add_executable(explain_softmax main.c)
set_target_properties(explain_softmax PROPERTIES C_STANDARD 99)
target_include_directories(explain_softmax PRIVATE "${QNN_OPS_INCLUDE_DIR}")

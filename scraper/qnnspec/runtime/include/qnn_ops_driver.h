/* Internal: takes a config through an op's definition, its datatypes and a backend's rules.
 */
#ifndef QNN_OPS_DRIVER_H
#define QNN_OPS_DRIVER_H

#include "qnn_ops_binding.h"

/* The bits of the datatypes that stand in a column. */
QOPS_TINY uint64_t qops_column_bits(const qops_check *c, const qops_definition *definition,
                                    const qnn_ops_column *column) {
  const int input = column->side == 'i';
  const qops_tensor tensors = input ? c->config->inputs : c->config->outputs;
  const uint32_t count = input ? c->inputs : c->outputs;
  uint64_t bits = 0;
  uint32_t i;
  if (QOPS_SELDOM(column->side == 'p')) {
    const qnn_ops_param *given = column->first < QOPS_MAX_PARAMS ? c->given[column->first] : NULL;
    return given && given->dtype ? qnn_ops_datatype_bit(given->dtype) : 0;
  }
  if (column->first == column->last && column->first < (input ? definition->inputs : definition->outputs)) {
    const qops_place *place = (input ? c->in : c->out) + column->first;
    return place->tensor->dtype ? place->dtype : 0;
  }
  for (i = column->first; i <= column->last && i < count; i++)
    if (tensors[i].dtype) bits |= qnn_ops_datatype_bit(tensors[i].dtype);
  return bits;
}

/* Most tables have three columns at most, which take no loop. */
QOPS_TINY int qops_admits(const uint64_t *cells, const uint64_t *bits, uint32_t count) {
  uint32_t k;
  if (QOPS_SELDOM(!count)) return 1;
  if ((bits[0] & ~cells[0]) | (bits[count / 2] & ~cells[count / 2]) | (bits[count - 1] & ~cells[count - 1])) return 0;
  for (k = 1; QOPS_SELDOM(count > 3) && k < count; k++)
    if (bits[k] & ~cells[k]) return 0;
  return 1;
}

/* Moves on to the next row that admits the datatypes, and takes its configuration. Returns the
 * number of the row after it, or 0 where there is none. */
QOPS_TINY uint32_t qops_next_row(qops_check *c, const qnn_ops_support *table, const uint64_t *bits, uint32_t r) {
  for (; r < table->row_count; r++) {
    const uint64_t *row = &table->rows[r * (table->column_count + 1)];
    if (!qops_admits(row + 1, bits, table->column_count) || QOPS_SELDOM((int)row[0] == c->configuration)) continue;
    c->configuration = (int)row[0];
    return r + 1;
  }
  return 0;
}

QOPS_TINY uint32_t qops_failures(qops_check *c, qops_rules rules) {
  c->failed = 0;
  rules(c);
  return c->failed;
}

/* Where several rows fit, one that passes is enough. */
QOPS_TINY int qops_passes(qops_check *c, const qops_supplement *op, const uint64_t *bits) {
  uint32_t r = 0;
  if (!op->support.row_count) return !qops_failures(c, op->rules);
  while ((r = qops_next_row(c, &op->support, bits, r)) != 0)
    if (!qops_failures(c, op->rules)) return 1;
  return 0;
}

/* The configuration of the fitting row that is nearest to passing, or -1. Any number of undecided
 * rules is nearer than one that is broken. */
QOPS_INLINE int qops_nearest(qops_check *sure, qops_check *doubtful, const qops_supplement *op, const uint64_t *bits) {
  uint64_t least = UINT64_MAX;
  uint32_t r = qops_next_row(sure, &op->support, bits, 0);
  int nearest = sure->configuration;
  if (!r || !qops_next_row(sure, &op->support, bits, r)) return nearest;
  for (sure->configuration = nearest; r; r = qops_next_row(sure, &op->support, bits, r)) {
    const uint64_t broken = qops_failures(sure, op->rules);
    uint64_t distance = broken << 32;
    doubtful->configuration = sure->configuration;
    if (!broken) distance = qops_failures(doubtful, op->rules);
    if (distance < least) {
      least = distance;
      nearest = sure->configuration;
    }
  }
  return nearest;
}

/* The verdict and the findings for a config that may break a rule. */
QOPS_APART qnn_ops_verdict qops_examine(qops_check *doubtful, const qops_definition *definition,
                                        const qops_supplement *op, const uint64_t *bits, qnn_ops_result *result) {
  qops_check sure;
  uint32_t broken;
  qops_take_in(&sure, doubtful->config, definition, op, 0, result);
  definition->rules(&sure);
  broken = sure.failed;
  sure.result = NULL;
  sure.configuration = qops_nearest(&sure, doubtful, op, bits);
  sure.result = result;
  sure.failed = broken;
  if (sure.configuration < 0 && op->support.row_count)
    qops_fail(&sure, op->wrong_datatypes, "", op->support.evidence, op->refused_at, op->message);
  op->rules(&sure);
  if (sure.failed) return QNN_OPS_UNSUPPORTED;
  doubtful->configuration = sure.configuration;
  doubtful->result = result;
  definition->rules(doubtful);
  op->rules(doubtful);
  return QNN_OPS_UNKNOWN;
}

/* Answers with a single finding. */
QOPS_COLD qnn_ops_verdict qops_undecided(qnn_ops_result *result, const char *rule, const char *text) {
  const qnn_ops_finding finding = {rule, "", text, "documented", NULL};
  if (result) {
    result->verdict = QNN_OPS_UNKNOWN;
    result->count = 1;
    result->dropped = 0;
    result->findings[0] = finding;
  }
  return QNN_OPS_UNKNOWN;
}

QOPS_INLINE qnn_ops_verdict qops_validate(const qops_definition *definitions,
                                          const qops_supplement *supplements,
                                          const qnn_ops_config *config, qnn_ops_result *result) {
  const qops_definition *definition;
  const qops_supplement *op;
  qnn_ops_verdict verdict = QNN_OPS_SUPPORTED;
  uint64_t bits[QOPS_MAX_COLUMNS];
  qops_check c;
  uint32_t k;
  if (!config || (unsigned)config->op >= QNN_OPS_OP_COUNT)
    return qops_undecided(result, "master/unknown-op", "release " QNN_OPS_RELEASE " has no such op");
  if (!qops_is_target(config->arch))
    return qops_undecided(result, "config/arch",
                          "arch is neither a Hexagon architecture, such as 75, nor a chip that qnn_ops_soc knows");
  definition = &definitions[config->op];
  op = &supplements[config->op];
  /* An op's tables have mostly left the cache by its next turn. */
  QOPS_PREFETCH(definition->parameters);
  QOPS_PREFETCH(op->support.columns);
  QOPS_PREFETCH(op->support.rows);
  if (result) result->count = result->dropped = 0;
  qops_take_in(&c, config, definition, op, 1, NULL);
  for (k = 0; k < op->support.column_count; k++) bits[k] = qops_column_bits(&c, definition, &op->support.columns[k]);
  definition->rules(&c);
  if (c.failed || !qops_passes(&c, op, bits)) verdict = qops_examine(&c, definition, op, bits, result);
  if (result) result->verdict = verdict;
  return verdict;
}

#endif /* QNN_OPS_DRIVER_H */

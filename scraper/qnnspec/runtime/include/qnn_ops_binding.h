/* Internal: binds a config's tensors and parameters to an op's definition, for the rules to read.
 */
#ifndef QNN_OPS_BINDING_H
#define QNN_OPS_BINDING_H

#include "qnn_ops_logic.h"

#define QOPS_MAX_RANK 32 /* of a parameter */

typedef void (*qops_rules)(qops_check *);

typedef struct {
  char name[QOPS_MAX_NAME + 1];
  int scalar;
  qops_kind kind;
  double low, high;
  const char *mistyped; /* the rule's id */
} qops_parameter;

typedef struct {
  const qops_parameter *parameters;
  int parameter_count;
  uint32_t inputs, outputs;      /* how many it names by number */
  const char *unknown_parameter; /* the rule's id; NULL where the master lacks the op */
  qops_rules rules;
} qops_definition;

typedef struct {
  qnn_ops_support support;
  const char *wrong_datatypes; /* the rule's id */
  const char *refused_at, *message; /* of that rule */
  const qops_override *overrides;
  qops_rules rules;
} qops_supplement;

QOPS_TINY int qops_can_hold(const qops_parameter *p, double value) {
  if (p->kind == QOPS_FLOAT || p->kind == QOPS_NUMBER) return value == value;
  return p->kind != QOPS_TEXT && value >= p->low && value <= p->high && (double)(int64_t)value == value;
}

/* The elements that a tensor parameter is given. Their count is -1 where it cannot hold them. */
QOPS_TINY qops_list qops_elements(const qops_parameter *p, const qnn_ops_param *given) {
  qops_list list = qops_list_of(given->data, -1, given->dtype == QOPS_DIMENSION ? ~0u : given->dtype, 0);
  double count = 1;
  uint32_t i;
  if (QOPS_SELDOM(p->scalar || !given->dims || given->rank > QOPS_MAX_RANK)) return list;
  for (i = 0; i < given->rank; i++) count *= given->dims[i];
  if (QOPS_SELDOM(count > QOPS_MAX_LOOP)) return list;
  /* Most are of a type that holds every UINT_32, and are given as one. */
  if (list.type != QNN_OPS_DATATYPE_UINT_32 || p->kind != QOPS_INTEGER || p->high < UINT32_MAX)
    for (i = 0; list.data && i < count; i++) {
      const double value = qops_read(list.data, list.type, 0, i);
      if (value == value && !qops_can_hold(p, value)) return list;
    }
  list.count = (int64_t)count;
  return list;
}

/* Whether the parameter can hold what is given. If not, its value stays unknown. */
QOPS_TINY int qops_bind(const qops_check *c, qops_bound *bound, const qops_parameter *p, const qnn_ops_param *given) {
  const int text = given->dtype == QNN_OPS_DATATYPE_STRING;
  if (given->rank) bound->list = qops_elements(p, given);
  else bound->list = qops_list_of(&given->value, qops_can_hold(p, given->value) ? 1 : -1, 0, 0);
  if (QOPS_SELDOM(text || bound->list.count < 0)) {
    bound->value = QOPS_UNKNOWN;
    bound->bit = c->assumed;
    bound->list = qops_list_of(NULL, -1, 0, 0);
    return text && p->kind == QOPS_TEXT && !given->rank;
  }
  bound->list.kind = p->kind;
  bound->value = qops_as_kind(given->value, p->kind);
  bound->bit = qops_number_bit(c, bound->value);
  return 1;
}

QOPS_TINY void qops_bind_all(qops_check *c, const qops_definition *definition) {
  const qops_parameter *known = definition->parameters;
  uint32_t i;
  int p;
  memset(c->given, 0, sizeof c->given);
  for (i = 0; c->config->params && i < c->config->param_count; i++) {
    const qnn_ops_param *given = &c->config->params[i];
    const char *name = given->name ? given->name : "";
    for (p = 0; p < definition->parameter_count; p++)
      if (known[p].name[0] == name[0] && !strcmp(known[p].name, name)) break;
    if (QOPS_SELDOM(p == definition->parameter_count)) {
      if (definition->unknown_parameter)
        qops_fail(c, definition->unknown_parameter, name, "documented", NULL, "the op has no such parameter");
      continue;
    }
    c->given[p] = given;
    if (!qops_bind(c, &c->params[p], &known[p], given))
      qops_fail(c, known[p].mistyped, known[p].name, "documented", NULL, "the parameter cannot hold this value");
  }
}

/* Notes what is rare in one side's tensors, and gives the first `named` their places. Returns how
 * many there are, without those that are left out at the end. */
QOPS_TINY uint32_t qops_survey(qops_check *c, qops_place *places, uint32_t named, qops_tensor tensors, uint32_t count) {
  uint32_t i, given = 0;
  if (!tensors) count = 0;
  for (i = 0; i < count; i++) {
    const qops_tensor t = &tensors[i];
    if (QOPS_SELDOM(!t->dtype)) {
      if (i < named) places[i] = qops_empty_place(c);
      continue;
    }
    given = i + 1;
    if (QOPS_SELDOM(t->dynamic)) c->any_dynamic |= qops_has_dynamic(t) != 0;
    if (QOPS_SELDOM(qops_sparse(t) != 0 || qops_updateable(t) != 0 || qops_impl_generated(t) != 0)) c->any_marked = 1;
    if (QOPS_SELDOM(i >= named)) continue;
    places[i].tensor = t;
    places[i].dtype = qnn_ops_datatype_bit(t->dtype);
    places[i].encoding = t->quantization ? QOPS_AT(t->quantization->encoding & ~QOPS_DETAILED)
                                         : qops_number_bit(c, qops_encoding(t));
  }
  for (; i < named; i++) places[i] = qops_empty_place(c);
  return given;
}

/* Takes in the config, for runs in which a test of an unknown fact gives `truth`. A parameter that
 * the op lacks or cannot hold is a failure. */
QOPS_TINY void qops_take_in(qops_check *c, const qnn_ops_config *config, const qops_definition *definition,
                            const qops_supplement *op, int truth, qnn_ops_result *result) {
  c->config = config;
  c->overrides = op->overrides;
  c->configuration = -1;
  c->result = result;
  c->assumed = truth ? QOPS_ANY : 0;
  c->any_dynamic = c->any_marked = 0;
  c->failed = 0;
  c->inputs = qops_survey(c, c->in, definition->inputs, config->inputs, config->input_count);
  c->outputs = qops_survey(c, c->out, definition->outputs, config->outputs, config->output_count);
  qops_bind_all(c, definition);
}

#endif /* QNN_OPS_BINDING_H */

/* Times our HTP validator and the real backend's on the same prebuilt structs. */
#include <time.h>

#include "qnn_ops_htp.h"
#include "qnn_ops_sdk.h"

typedef uint64_t (*real_validator)(void *backend, Qnn_OpConfig_t config);

static double now(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* Seconds for each config. With no real validator, ours is timed, adapter and findings included. */
double seconds_each(real_validator real, void *backend, const Qnn_OpConfig_t *configs, int count,
                    int rounds, int *accepted) {
  qnn_ops_result result;
  const double start = now();
  *accepted = 0;
  for (int round = 0; round < rounds; round++)
    for (int i = 0; i < count; i++)
      *accepted += real ? real(backend, configs[i]) == 0
                        : qnn_ops_explain(qnn_ops_validate_htp, &configs[i], 75, &result) == QNN_OPS_SUPPORTED;
  *accepted /= rounds;
  return (now() - start) / rounds / count;
}

"""A sentence becomes a typed expression, which has a notation."""

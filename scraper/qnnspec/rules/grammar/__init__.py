"""The sentence grammar. Each module adds its patterns to the kinds of phrase, in this order."""

from qnnspec.rules.grammar import (
    clauses,
    datatypes,
    dimensions,
    dynamic,
    notes,
    nouns,
    parameters,
    quantization,
    sentences,
    tables,
)

__all__ = [
    "clauses",
    "datatypes",
    "dimensions",
    "dynamic",
    "notes",
    "nouns",
    "parameters",
    "quantization",
    "sentences",
    "tables",
]

"""Garbage collection for the steps that build large trees."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    """At its usual pace the collector takes a third of the time of parsing, and of black."""
    usual = gc.get_threshold()
    gc.set_threshold(2_000_000, *usual[1:])
    try:
        yield
    finally:
        # This ages what was built, or the next allocation would have all of it searched.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(*usual)

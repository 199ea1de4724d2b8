"""Arguments and printing."""

import gc
import sys
from importlib import import_module

# A command makes many objects that last and few cycles. At its usual pace the collector would take
# a tenth of a short run, most of that during the imports.
gc.set_threshold(100_000)

# Another tenth is typing_extensions, with inspect and ast. msgspec imports it where it can, and
# needs no other package.
if "typing_extensions" not in sys.modules:
    sys.modules["typing_extensions"] = None  # type: ignore[assignment]
    import_module("msgspec")
    del sys.modules["typing_extensions"]

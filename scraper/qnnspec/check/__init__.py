"""A graph file becomes verdicts, through the generated validators."""

from qnnspec.check.report import NodeReport, Report
from qnnspec.check.run import check_graph
from qnnspec.model.errors import InputError

__all__ = ["InputError", "NodeReport", "Report", "check_graph"]

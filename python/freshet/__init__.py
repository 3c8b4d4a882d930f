"""Analyses a graph while the graph changes. `Engine` runs analyses, and `read` opens a run's folder."""
from ._freshet import version as __version__
from .engine import Engine
from .errors import Error, Notice, UsageError
from .folder import Run, read

__all__ = ["Engine", "Error", "Notice", "Run", "UsageError", "__version__", "read"]

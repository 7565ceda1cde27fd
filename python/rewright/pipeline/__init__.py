"""Pipelines of passes, and plugins that add to them."""

from rewright.pipeline.plugins import load
from rewright.pipeline.runner import optimize

__all__ = ["load", "optimize"]

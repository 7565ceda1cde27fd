"""Pipelines of passes."""

from rewright.pipeline.runner import optimize

__all__ = ["optimize"]

"""The stages of a hardware pipeline."""

from rewright.dialects.hls.ops import Node, Output, enclose

__all__ = ["Node", "Output", "enclose"]

"""Pictures of functions, through Graphviz."""

from rewright.drawing.picture import Picture, view

__all__ = ["Picture", "view"]

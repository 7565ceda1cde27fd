"""The Rust core. It is a package, so that the check of imports can see it."""

from rewright._core._native import *  # noqa: F403

"""The plugins in examples/."""

from pathlib import Path

import rewright


def load_example(name):
    return rewright.load(Path(__file__).parents[2] / "examples" / f"{name}.py")

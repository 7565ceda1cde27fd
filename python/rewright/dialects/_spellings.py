"""Later LLVM releases write as clauses what MLIR 22 writes in an op's dictionary."""


def with_clauses(syntax: str, *clauses: str) -> tuple[str, ...]:
    """A format for each of `clauses`, which has it before the dictionary."""
    return tuple(syntax.replace("attr-dict", f"{each} attr-dict") for each in clauses)

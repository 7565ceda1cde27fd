"""Later LLVM releases write as clauses what MLIR 22 writes in an op's dictionary."""


def with_later_spelling(syntax: str, *clauses: str) -> tuple[str, ...]:
    """MLIR 22's format, which is printed, and then one with each of `clauses` before the dictionary."""
    return syntax, *(syntax.replace("attr-dict", f"{each} attr-dict") for each in clauses)

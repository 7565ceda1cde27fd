from rewright.rewrite import Scope, define_pass


@define_pass("canonicalize")
def canonicalize(scope: Scope, *, rewrites_per_op: int = 100) -> None:
    """Folds constants, applies every dialect's canonical rules, and removes dead code."""
    scope.apply(canonical=True, rewrites_per_op=rewrites_per_op)

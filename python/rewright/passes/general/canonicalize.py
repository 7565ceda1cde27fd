from rewright.ir import Diagnostic, Error
from rewright.rewrite import Scope, Strategy, define_pass


@define_pass("canonicalize")
def canonicalize(
    scope: Scope,
    *,
    rewrites_per_op: int = 100,
    top_down: bool = True,
    region_simplify: str = "normal",
    max_iterations: int = -1,
    max_num_rewrites: int = -1,
    test_convergence: bool = False,
) -> None:
    """Folds constants, applies every dialect's canonical rules, and removes dead code."""
    if region_simplify not in ("disabled", "normal", "aggressive"):
        choices = "disabled, normal or aggressive"
        raise Error(Diagnostic(f"the option 'region-simplify' of 'canonicalize' is {choices}, not '{region_simplify}'"))
    simplify_regions = region_simplify != "disabled"
    strategy = Strategy(
        top_down,
        simplify_regions,
        None if max_iterations < 0 else max_iterations,
        None if max_num_rewrites < 0 else max_num_rewrites,
        test_convergence,
    )
    scope.apply(canonical=True, rewrites_per_op=rewrites_per_op, strategy=strategy, simplify_regions=simplify_regions)

from rewright.ir import Op
from rewright.passes.general._symbols import unneeded
from rewright.rewrite import Scope, define_pass, run_staged


def _erase_unneeded(root: Op) -> None:
    for op in unneeded(root):
        op.erase()


@define_pass("symbol-dce")
def symbol_dce(scope: Scope) -> None:
    """Removes the functions, globals and modules that are not public, and that nothing public needs."""
    for root in scope.roots:
        run_staged(_erase_unneeded, root)

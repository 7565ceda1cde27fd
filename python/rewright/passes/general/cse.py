from rewright.rewrite import Scope, define_pass


@define_pass("cse")
def cse(scope: Scope) -> None:
    """Merges ops that compute the same thing."""
    scope.cse()

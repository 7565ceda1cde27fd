"""What rewright raises."""

from rewright import _core


@_core.bind
class Error(Exception):
    """A fault in the input or in a request. Its text is a complete diagnostic, located where it can be."""


class Invalid(Error):
    """Raised by a `verify` or `parse` method with the reason. The core adds the location."""


@_core.bind
class DefinitionError(Error):
    """A mistake in an op, rule, analysis or pass, reported at its line."""


@_core.bind
class NoMatch(Exception):
    """A guard failed, so the running rule does not apply."""

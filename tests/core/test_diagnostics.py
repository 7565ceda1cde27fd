import pickle

import pytest

import rewright


def test_an_error_offers_its_parts():
    with pytest.raises(rewright.Error) as caught:
        rewright.parse("func.func private @f()\n  func.func private @f()")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.severity, error.place.line, error.place.column) == ("error", 2, 3)
        assert error.place.excerpt.strip() == "func.func private @f()"
        assert [(note.severity, note.place.line) for note in error.notes] == [("note", 1)]
        assert str(error).startswith(f"{error.place}: error: {error.message}\n")


def test_an_error_that_is_made_from_a_message_has_no_place():
    error = rewright.Error("something is off")
    assert (error.message, error.severity, error.place, error.notes) == ("something is off", "error", None, ())

"""What the writer does with the custom forms of a user's ops."""

import pytest

import rewright
from rewright.define import Body, IntAttr, Pure, Terminator, optional
from rewright.ir import Error, to_text


class End(Terminator, name="forms_test.end"):
    weight = optional(IntAttr())
    syntax = "attr-dict"


class Holder(Pure, name="forms_test.holder"):
    body = Body(terminator="forms_test.end", implicit=True)
    syntax = "$body attr-dict"


class Endless(Pure, name="forms_test.endless"):
    @classmethod
    def parse(cls, p):
        return cls()

    def print(self, p):
        items = []
        items.append(items)
        p.write(items)


@pytest.mark.parametrize("attributes", ["", "{weight = 3 : i64}"])
def test_an_implicit_terminator_is_shown_if_it_has_something_to_say(attributes):
    text = to_text(rewright.parse(f"forms_test.holder {{ forms_test.end {attributes} }}"))
    assert (f"forms_test.end {attributes}" in text) == bool(attributes)


def test_a_list_that_holds_itself_is_not_written():
    with pytest.raises(Error, match="holds itself"):
        to_text(rewright.parse("forms_test.endless"))

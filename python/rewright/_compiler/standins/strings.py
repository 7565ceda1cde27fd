"""The methods of strings. Those that need Unicode's tables of letters take only ASCII."""

from __future__ import annotations

from typing import Any

_LOWER, _UPPER, _DIGITS = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
_LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"


def _ascii(text: str) -> str:
    if not text.isascii():
        raise ValueError("staged code knows the letters and digits only of ASCII")
    return text


def _is_made_of(text: str, characters: str) -> bool:
    return _ascii(text) != "" and all(character in characters for character in text)


def _shifted(text: str, letters: str, by: int) -> str:
    return "".join([chr(ord(character) + by) if character in letters else character for character in _ascii(text)])


def _window(text: str, start: int | None, end: int | None) -> tuple[int, str | None]:
    """Where a search starts, and what it looks through. None if it starts past its end."""
    part = text[start:end]
    first = max(start + len(text), 0) if start and start < 0 else start or 0
    return first, part if first <= len(text[:end]) else None


def _searched(found: int) -> int:
    if found < 0:
        raise ValueError("the text is not in the string")
    return found


def _filling(text: str, width: int, fill: str) -> str:
    return chr(ord(fill)) * (width - len(text))


class Str:
    def isascii(self: Any) -> bool:
        return all(ord(character) < 128 for character in self)

    def isdigit(self: Any) -> bool:
        return _is_made_of(self, _DIGITS)

    isdecimal = isnumeric = isdigit

    def isalpha(self: Any) -> bool:
        return _is_made_of(self, _LOWER + _UPPER)

    def isalnum(self: Any) -> bool:
        return _is_made_of(self, _LOWER + _UPPER + _DIGITS)

    def isidentifier(self: Any) -> bool:
        return _is_made_of(self, f"_{_LOWER}{_UPPER}{_DIGITS}") and self[0] not in _DIGITS

    def isspace(self: Any) -> bool:
        return self != "" and not self.split()

    def islower(self: Any) -> Any:
        return self == self.lower() != self.upper()

    def isupper(self: Any) -> Any:
        return self == self.upper() != self.lower()

    def lower(self: Any) -> str:
        return _shifted(self, _UPPER, 32)

    def upper(self: Any) -> str:
        return _shifted(self, _LOWER, -32)

    def capitalize(self: Any) -> Any:
        return self[:1].upper() + self[1:].lower()

    def title(self: Any) -> str:
        return "".join([this.lower() if last.isalpha() else this.upper() for last, this in zip(" " + self, self)])

    def lstrip(self: Any, characters: str | None = None, /) -> Any:
        stripped = "".join([c for c in self if c.isspace()]) if characters is None else "" + characters
        return self[next((at for at, character in enumerate(self) if character not in stripped), len(self)) :]

    def rstrip(self: Any, characters: str | None = None, /) -> Any:
        return self[::-1].lstrip(characters)[::-1]

    def strip(self: Any, characters: str | None = None, /) -> Any:
        return self.lstrip(characters).rstrip(characters)

    def removeprefix(self: Any, prefix: str, /) -> Any:
        return self[len(prefix) :] if self.startswith((prefix,)) else self

    def removesuffix(self: Any, suffix: str, /) -> Any:
        return self[: len(self) - len(suffix)] if self.endswith((suffix,)) else self

    def startswith(self: Any, starts: Any, start: int | None, end: int | None = None, /) -> bool:
        _, part = _window(self, start, end)
        return (part or "").startswith(starts) and part is not None

    def endswith(self: Any, ends: Any, start: int | None, end: int | None = None, /) -> bool:
        _, part = _window(self, start, end)
        return (part or "").endswith(ends) and part is not None

    def find(self: Any, text: str, start: int | None = None, end: int | None = None, /) -> int:
        first, part = _window(self, start, end)
        if text not in (part or "") or part is None:
            return -1
        return first + (len(part.split(text)[0]) if text else 0)

    def rfind(self: Any, text: str, start: int | None = None, end: int | None = None, /) -> int:
        first, part = _window(self, start, end)
        if text not in (part or "") or part is None:
            return -1
        return first + len(part) - len(text) - part[::-1].find(text[::-1])

    def index(self: Any, text: str, start: int | None = None, end: int | None = None, /) -> int:
        return _searched(self.find(text, start, end))

    def rindex(self: Any, text: str, start: int | None = None, end: int | None = None, /) -> int:
        return _searched(self.rfind(text, start, end))

    def count(self: Any, text: str, start: int | None = None, end: int | None = None, /) -> int:
        _, part = _window(self, start, end)
        if text not in (part or "") or part is None:
            return 0
        return len(part.split(text)) - 1 if text else len(part) + 1

    def replace(self: Any, old: str, new: str, count: int, /) -> Any:
        if count | 0 < 0 or (old == "" and count > len(self)):
            return self.replace(old, new)
        if old == "":
            return "".join([new + character for character in self[:count]] or ["" + new[:0]]) + self[count:]
        return ("" + new).join(self.split("" + old, count))

    def split(self: Any, sep: str | None = None, maxsplit: int = -1) -> Any:
        parts = self.split(sep)
        if not 0 <= maxsplit | 0 < len(parts):
            return parts
        if sep is not None:
            return [*parts[:maxsplit], sep.join(parts[maxsplit:])]
        rest = self.lstrip()
        for part in parts[:maxsplit]:
            rest = rest[len(part) :].lstrip()
        return [*parts[:maxsplit], rest]

    def rsplit(self: Any, sep: str | None = None, maxsplit: int = -1) -> Any:
        return [part[::-1] for part in reversed(self[::-1].split(None if sep is None else sep[::-1], maxsplit))]

    def partition(self: Any, separator: str, /) -> Any:
        head, *rest = self.split("" + separator, 1)
        return (head, separator, rest[0]) if rest else (head, "", "")

    def rpartition(self: Any, separator: str, /) -> Any:
        return tuple([part[::-1] for part in reversed(self[::-1].partition(separator[::-1]))])

    def splitlines(self: Any) -> list[str]:
        text = "".join(["\n" if c in _LINE_ENDS else c for c in self.replace("\r\n", "\n")])
        return text.removesuffix("\n").split("\n") if text else []

    def ljust(self: Any, width: int, fill: str = " ", /) -> Any:
        return self + _filling(self, width, fill)

    def rjust(self: Any, width: int, fill: str = " ", /) -> Any:
        return _filling(self, width, fill) + self

    def center(self: Any, width: int, fill: str = " ", /) -> Any:
        filling = _filling(self, width, fill)
        left = len(filling) // 2 + (len(filling) & width & 1)
        return filling[:left] + self + filling[left:]

    def zfill(self: Any, width: int, /) -> Any:
        sign = self[:1] if self.startswith(("+", "-")) else ""
        return sign + _filling(self, width, "0") + self[len(sign) :]

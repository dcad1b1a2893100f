"""What a splitter is given and what it gives back."""

from __future__ import annotations

from typing import Literal, NamedTuple

Span = tuple[int, int]
Origin = Literal["file", "search", "shell", "other"]

_HEAD_CHARS = 200


class Source(NamedTuple):
    text: str
    padded: str
    """The text after a newline. Patterns that open with one are far faster than with `^`, and the
    start of a match is then the offset of its line in `text`."""
    origin: Origin
    path: str = ""

    def is_file_other_than(self, suffixes: tuple[str, ...]) -> bool:
        """A file's name says what it holds, while any other text could hold anything."""
        return self.origin == "file" and not self.path.endswith(suffixes)


class Region(NamedTuple):
    """The characters from `start` up to `end`. Regions may nest and overlap."""

    start: int
    end: int
    needs: tuple[Span, ...] = ()
    """What has to be shown for any line of it to be true."""
    whole: bool = False
    """Whether it is shown whole or not at all."""
    counts: Literal["", "rows", "record"] = ""
    """Whether each of its lines is a row, or it is one record. A gap says how many went."""
    notable: bool = False
    """Whether a reader would look at it first, as at an error among routine lines."""
    noise: bool = False
    declares: bool = False


def line_at(text: str, offset: int) -> Span:
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def lines_of(text: str, start: int, end: int) -> list[Span]:
    spans = []
    for line in text[start:end].split("\n"):
        spans.append((start, start + len(line)))
        start += len(line) + 1
    return spans


def head_of(line: Span) -> Span:
    """As much of a line as it takes to name something."""
    return line[0], min(line[1], line[0] + _HEAD_CHARS)


def trimmed(text: str, start: int, end: int) -> Span:
    """Less the blank lines at its end, which the next unit may need without needing this one."""
    return start, start + len(text[start:end].rstrip())

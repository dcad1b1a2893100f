"""Checks that what a compaction left cannot mislead. They use none of the engine's own code.

Each yields one verdict for every place where it applies. They know only a few common shapes.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tests.histories import Seen, calls_in
from tests.invariants import split

Reader = Callable[[list[str]], Iterator[str | None]]
"""For each line, the earlier line that someone reading from the top would take it to belong to."""

_ACTING_WORDS = {
    "add", "book", "cancel", "create", "delete", "edit", "exchange", "modify", "move", "patch",
    "remove", "replace", "return", "save", "send", "transfer", "update", "write",
}  # fmt: skip
_BOOKKEEPING_WORDS = {"todo", "plan", "task", "stdin"}
_WORD = re.compile(r"[A-Z]?[a-z]+")
_GIT_ACTION = re.compile(r"(?:^|&& )(git (?:commit|push|merge))(?![\w-])")
_PATCHED = re.compile(r"^\*\*\* \w+ File: (.+)", re.MULTILINE)
_GUTTER = re.compile(r"^ *[0-9]+[\t→]")
_TABLE_RULE = re.compile(r"\|(?: *:?-+:? *\|)+")
_FAILURE = re.compile(
    r"^(?:Traceback \(most recent|\w*Error: |(?:fatal|panic): |(?:--- )?FAIL|npm ERR!)",
    re.MULTILINE,
)
_NAME_KEY = re.compile(r"(?:^|_)(?:id|name|title|number|url|path)$|[a-z](?:Id|Name)$")
_ARGUMENTS_QUOTED = "[ctxjev: from "
_SUBJECT_CHARS = 20
# A shorter line or value could be there by chance.
_DISTINCT_CHARS = 10


def verdicts(original: Any, compacted: Any) -> Iterator[tuple[str, bool, Seen]]:
    """The name of a check, whether it held, and the original call that it was about."""
    before, after = calls_in(original), calls_in(compacted)
    notes = "\n".join(split(call.output or "")[0] for call in after.values())
    for call_id, was in before.items():
        now = after.get(call_id)
        if now is None:
            yield from (("actions", held, was) for held in _left_a_trace(was, notes))
            continue
        if now.arguments != was.arguments:
            yield "arguments", _are_whole_or_absent(was.arguments, now.arguments), was
        note, rest = split(now.output or "")
        excerpt = rest.partition(_ARGUMENTS_QUOTED)[0]
        if was.output and not excerpt.startswith(was.output):
            for name, check in _EXCERPT_CHECKS.items():
                if found := list(check(was.output, excerpt)):
                    yield name, all(found), was
            if _FAILURE.search(was.output):
                yield "failures", not note.startswith("[ctxjev: ok") or _shows_failure(excerpt), was


def _shows_failure(excerpt: str) -> bool:
    return bool(_FAILURE.search(excerpt))


def _left_a_trace(call: Seen, notes: str) -> Iterator[bool]:
    """Some entry of a note has to name both the tool and what it acted on."""
    subjects = _acted_on(call)
    if subjects is not None and not any(part.get("is_error") for part in call.raw):
        entries = re.findall(rf"(?<= ){re.escape(call.name)} [^·\n]*", notes)
        yield any(subject in entry for entry in entries for subject in subjects or [""])


def _acted_on(call: Seen) -> list[str] | None:
    """Words of which any one would say what an action was about; `None` if it is no action."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {"input": call.arguments}
    command = arguments.get("command") or arguments.get("cmd")
    if git := _GIT_ACTION.findall(str(command)):
        return git
    words = {word.lower() for word in _WORD.findall(call.name)}
    if not words & _ACTING_WORDS or words & _BOOKKEEPING_WORDS or command == "view":
        return None
    texts = [str(value) for value in arguments.values() if isinstance(value, str | int)]
    paths = [str(value) for key, value in arguments.items() if key.endswith("path")]
    paths += _PATCHED.findall("\n".join(texts))
    openings = (" ".join(text.split())[:_SUBJECT_CHARS] for text in texts if text.strip())
    return [path.rpartition("/")[2] for path in paths] or list(openings)


def _are_whole_or_absent(was: Any, now: Any) -> bool:
    is_named = isinstance(was, dict) and isinstance(now, dict)
    return is_named and all(key in was and was[key] == value for key, value in now.items())


def _bare_lines(text: str) -> list[str]:
    return [_GUTTER.sub("", line).strip() for line in text.split("\n")]


def _read_alike(reader: Reader, output: str, excerpt: str) -> Iterator[bool]:
    """Whether each line that belonged to something still reads as belonging to it."""
    lines, kept = _bare_lines(output), _bare_lines(excerpt)
    times, owners = Counter(lines), dict(zip(lines, reader(lines), strict=True))
    for line, owner in zip(kept, reader(kept), strict=True):
        if times[line] == 1 and len(line) >= _DISTINCT_CHARS and owners[line]:
            yield owner == owners[line]


def _files(lines: list[str]) -> Iterator[str | None]:
    """A diff names its file in several lines, of which any one will do."""
    file = None
    for line in lines:
        if named := re.match(r"(?:diff --git .* b/|\+\+\+ b/|--- a/)(.*)", line):
            file = named[1]
        yield file if line.startswith(("+", "-")) and not named else None


def _headings(lines: list[str]) -> Iterator[str | None]:
    """A single `#` is left out, since it opens comments too."""
    heading = None
    for line in lines:
        opens = re.match(r"#{2,6} \S", line)
        heading = line if opens else heading
        yield None if opens else heading


def _headers(lines: list[str]) -> Iterator[str | None]:
    """A header is the row above a rule. A gap's mark does not end its table."""
    header = None
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        opens = line.startswith("|") and _TABLE_RULE.fullmatch(following)
        header = line if opens else header if line.startswith(("|", "[…")) else None
        yield header if line.startswith("|") and not opens else None


def _values_have_names(output: str, excerpt: str) -> Iterator[bool]:
    """Of each record in a JSON list that a value of its own stayed from: did a name stay too?"""
    records: list[dict[str, Any]] = []

    def collect(value: Any) -> None:
        if isinstance(value, list) and len(value) > 1:
            records.extend(item for item in value if isinstance(item, dict))
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, dict | list):
                collect(item)

    try:
        collect([json.loads(output)])
    except ValueError:
        return
    for record in records:
        spelled = {k: json.dumps(v) for k, v in record.items() if isinstance(v, str | int | float)}
        names = [text for key, text in spelled.items() if _NAME_KEY.search(key) and text in output]
        values = (text for text in spelled.values() if len(text) >= _DISTINCT_CHARS)
        if names and any(v in excerpt and v not in names and output.count(v) == 1 for v in values):
            yield any(name in excerpt for name in names)


_EXCERPT_CHECKS: dict[str, Callable[[str, str], Iterator[bool]]] = {
    "diffs": partial(_read_alike, _files),
    "headings": partial(_read_alike, _headings),
    "tables": partial(_read_alike, _headers),
    "records": _values_have_names,
}
CHECKS = ("actions", "arguments", *_EXCERPT_CHECKS, "failures")

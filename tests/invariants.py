"""What holds of every compaction, judged from the outside: two histories and a way to recall."""

import json
import re

from ctxjev_core import compact_messages
from ctxjev_core.archive import cut_ids_in
from ctxjev_core.errors import RecallError
from tests.histories import calls_in, words_in
from tests.request_rules import problems

NOTE = "[ctxjev"
MARKER = re.compile(r"\[(?:…|(?:… )?line [0-9]+|… [0-9]+ (?:row|record)s?|ctxjev: from [\w.-]+)\]")
_NOTE_LINES = re.compile(r"(?:\[ctxjev: (?!from ).*\n?)*")


def checked(messages, **options):
    """A compaction that cut something and broke no promise."""
    result = compact_messages(messages, **options)
    assert result.tokens_after < result.tokens_before
    found = list(violations(messages, result.messages, result.recall))
    assert not found, found
    return result


def violations(original, compacted, recall, *, bound_thinking=False):
    """`compacted` may be several passes away from `original`."""
    known = problems(original)
    found = problems(compacted, original, bound_thinking=bound_thinking)
    yield from (f"invalid: {problem}" for problem in found if problem not in known)
    if words_in(compacted) != words_in(original):
        yield "words: the text of the user, the assistant or the system changed"
    before, after = calls_in(original), calls_in(compacted)
    if [name for name in before if name in after] != list(after):
        yield "order: calls were added or moved"
    shortened = {name: call for name, call in after.items() if call[:4] != before[name][:4]}
    notes = [split(call.output)[0] for call in shortened.values()]
    cuts, lists = {}, []
    try:
        _follow("\n".join(notes), recall, cuts, lists)
    except RecallError as error:
        yield f"recall: {error}"
    recallable, listing = set(cuts.values()), "\n".join(lists)
    for name, was in before.items():
        if name in shortened:
            own = {cuts.get(cut_id) for cut_id in note_ids(after[name])}
            yield from (f"{fault} ({name})" for fault in _shortened(was, after[name], own))
        elif name not in after:
            yield from (f"{fault} ({name})" for fault in _dropped(was, recallable, listing))


def changed_though_kept(original, compacted, actions):
    """`actions` are the decisions on the calls, in order."""
    after = calls_in(compacted)
    for (name, was), action in zip(calls_in(original).items(), actions, strict=True):
        if (name in after) == (action == "drop"):
            yield f"decision: {action} is not what happened ({name})"
        elif action == "keep" and _as_sent(was) != _as_sent(after[name]):
            yield f"kept: the call is not identical ({name})"


def split(output):
    """The note that opens a result, with its traces, and the rest."""
    found = _NOTE_LINES.match(output)
    return found[0], output[found.end() :]


def note_ids(call):
    return cut_ids_in(split(call.output)[0])


def _as_sent(call):
    """Apart from two things that the providers' rules move: item ids and cache markers."""

    def bare(holder):
        movable = ("cache_control", "id" if "call_id" in holder else None)
        return {key: value for key, value in holder.items() if key not in movable}

    return json.dumps([bare(holder) for holder in call.raw])


def _follow(notes, recall, cuts, lists):
    for kind, cut_id in re.findall(r"([\w.-]+) (c[0-9]{18})", notes):
        if cut_id not in cuts:
            cuts[cut_id] = recall(cut_id)
            if kind == "list":
                lists.append(cuts[cut_id])
                ours = re.findall(r"\[ctxjev: [^\]]*\]$|^Removed before.*", cuts[cut_id], re.M)
                _follow("\n".join(ours), recall, cuts, lists)


def _named(arguments):
    return arguments if isinstance(arguments, dict) else {"input": arguments}


def _text(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _shortened(was, now, recallable):
    note, body = split(now.output)
    if not note.startswith(NOTE):
        yield "note: a changed result does not open with one"
    rows = [row for row in body.split("\n") if not MARKER.fullmatch(row)]
    if any(NOTE in row for row in rows):
        yield "note: one is nested in another"
    old, new = _named(was.arguments), _named(now.arguments)
    source = "\n".join([was.output, *map(_text, old.values())])
    whole_lines = set(source.split("\n"))
    if not all(row in whole_lines or row in source for row in rows):
        yield "verbatim: an excerpt holds a line that the call did not"
    if was.output not in recallable and not body.startswith(was.output):
        yield "lost: the output"
    if not recallable.issuperset(was.images):
        yield "lost: an image"
    for key, value in old.items():
        if new.get(key) != value and _text(value) not in recallable:
            yield f"lost: the argument {key}"
    if old and not any(new.values()) and any(old.values()):
        yield "arguments: none are left"
    for key, value in new.items():
        if value != old[key]:
            yield f"arguments: {key} is neither whole nor absent"


def _dropped(was, recallable, listing):
    if was.output and was.output not in recallable and was.output not in listing:
        yield "lost: the output of a dropped call"
    if not recallable.issuperset(was.images):
        yield "lost: an image of a dropped call"
    for key, value in _named(was.arguments).items():
        if _text(value) not in recallable and json.dumps(value, ensure_ascii=False) not in listing:
            yield f"lost: the argument {key} of a dropped call"

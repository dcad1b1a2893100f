"""What holds of every compaction, judged from the outside: two histories and a way to recall."""

import json
import re

from ctxjev_core import compact_messages
from ctxjev_core.archive import cut_ids_in
from ctxjev_core.errors import RecallError
from tests.histories import calls_in, words_in
from tests.request_rules import blocks, in_common_terms, problems

NOTE = "[ctxjev"
MARKER = re.compile(r"\[(?:…|(?:… )?line [0-9]+|… [0-9]+ (?:row|record)s?|ctxjev: from [\w.-]+)\]")
_TEXT_NOTE = re.compile(r"(?<=\n\n)\[ctxjev: (?:shortened|answered|summary).*")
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
    if words_in(compacted) != words_in(original):
        yield "words: the text of the user, the assistant or the system changed"
    yield from lost_by(original, compacted, recall, bound_thinking=bound_thinking)


def lost_by(original, compacted, recall, *, bound_thinking=False):
    """The promises that hold with folding too: words may go, but only to the archive."""
    known = problems(original)
    found = problems(compacted, original, bound_thinking=bound_thinking)
    yield from (f"invalid: {problem}" for problem in found if problem not in known)
    before, after = calls_in(original), calls_in(compacted)
    if [name for name in before if name in after] != list(after):
        yield "order: calls were added or moved"
    shortened = {name: call for name, call in after.items() if call[:4] != before[name][:4]}
    notes = [split(call.output)[0] for call in shortened.values()]
    words = words_in(compacted)
    notes += (note for role, text in words if role == "user" for note in _TEXT_NOTE.findall(text))
    cuts, lists, texts = {}, [], set()
    for printed in set(re.findall(r"c[0-9]{18}", str([call.output for call in before.values()]))):
        notes = [note.replace(printed, "") for note in notes]
    try:
        _follow("\n".join(notes), recall, cuts, lists, texts)
    except RecallError as error:
        yield f"recall: {error}"
    recallable, listing = set(cuts.values()), "\n".join(lists)
    yield from _folded(words_in(original), words, [cuts[key] for key in cuts if key in texts])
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


def nearest_requests(messages, request, mention):
    """For each mention, what the last request before it captures, and what it captures itself."""
    found, latest = [], None
    for message in in_common_terms(messages):
        for block in blocks(message) or [message]:
            for match in re.finditer(f"{request}|{mention}", json.dumps(block)):
                latest = match[1] or latest
                found += [(latest, match[2])] if match[2] else []
    return found


def _follow(notes, recall, cuts, lists, texts):
    waiting = [notes]
    while waiting:
        for kind, cut_id in re.findall(r"([\w.-]+) (c[0-9]{18})", waiting.pop()):
            if cut_id in cuts:
                continue
            content = cuts[cut_id] = recall(cut_id)
            if kind == "list":
                lists.append(content)
                ours = re.findall(r"\[ctxjev: [^\]]*\]$|^Removed before.*", content, re.M)
                waiting.append("\n".join(ours))
            elif kind == "text":
                texts.add(cut_id)
                waiting.append("\n".join(_TEXT_NOTE.findall(content)))


def _folded(before, after, archived):
    staying, archive = {text.partition("\n\n" + NOTE)[0] for _, text in after}, "\0".join(archived)
    originals = {text for _, text in before}
    for role, text in before:
        if text.partition("\n\n" + NOTE)[0] not in staying and text not in archive:
            yield f"lost: the {role}'s text {text[:40]!r}"
    for role, text in after:
        if role != "user" and text not in originals:
            yield f"words: the {role}'s text changed to {text[:40]!r}"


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

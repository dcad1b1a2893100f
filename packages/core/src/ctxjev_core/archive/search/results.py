"""The answer to a query."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ctxjev_core._understand.gutters import ANY_GUTTER
from ctxjev_core.archive.archive import Archive
from ctxjev_core.archive.scope import Scope
from ctxjev_core.archive.search.files import versions_of
from ctxjev_core.archive.search.matches import Match, Matcher
from ctxjev_core.archive.search.passages import Passage, passage_for
from ctxjev_core.archive.search.sources import lost_in

_PASSAGES = 8
_NEAR_PASSAGES = 3
_FEW_WORDS = 4
_LATER_CALL = "A later call on this file is whole in the history, so these may be out of date."


class Results(NamedTuple):
    passages: list[str]
    """Best first. Each opens with a line that gives its call, its cut's id and its lines."""
    remarks: list[str]

    def __str__(self) -> str:
        return "\n\n".join([" ".join(self.remarks), *self.passages])


def search(archive: Archive, scope: Scope, query: str, within: str = "") -> Results:
    """The passages that best match `query`, in all that the scope leads to.

    within: the id of one of those cuts, to search only it and what it leads to.
    """
    lost, query = lost_in(archive, scope, within), query.strip()
    if not lost.sources:
        return Results([], ["Nothing has been removed from this conversation."])
    matcher, chosen = Matcher(lost.sources), _Chosen()
    for phrase in _phrases(query):
        versions = versions_of(phrase, lost)
        chosen.take(versions.matches, _PASSAGES)
        has_more = chosen.take(matcher.exact(phrase), _PASSAGES)
        if chosen.texts:
            break
    is_exact = bool(chosen.texts)
    if not is_exact:
        has_more = chosen.take(matcher.loose(query), _PASSAGES)
    elif 1 < len(query.split()) <= _FEW_WORDS and len(chosen.texts) < _NEAR_PASSAGES:
        chosen.take(matcher.loose(query), _NEAR_PASSAGES)

    if not chosen.texts:
        remarks = ["Nothing that was removed from this conversation matches."]
    else:
        remarks = [
            "Removed passages, best first." if is_exact else "No exact match. These share words.",
            *([_LATER_CALL] if versions.has_later else []),
            "Files may have changed since. Recall an id, with lines, for more of it.",
            *(["Others match too, so a narrower query may find more."] if has_more else []),
        ]
    if lost.gone:
        remarks.append(f"Cuts that are no longer in the archive: {lost.gone}.")
    return Results(chosen.texts, remarks)


def _phrases(query: str) -> Iterator[str]:
    """The query, then what is left without quotes. Line numbers may part a query's lines."""
    bare = query[1:-1].strip() if query[:1] in "\"'`" and query[:1] == query[-1:] else query
    longest = max(map(str.strip, bare.split("\n")), key=len)
    return filter(None, dict.fromkeys([query, bare, longest]))


class _Chosen:
    """Passages that neither overlap nor repeat each other, as a file that was read twice would."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._passages: list[Passage] = []
        self._seen: set[str] = set()

    def take(self, matches: Iterable[Match], limit: int) -> bool:
        """Adds passages up to `limit` in all, and says whether there were more."""
        fresh = self._fresh(matches)
        for passage, text in islice(fresh, max(limit - len(self.texts), 0)):
            self._passages.append(passage)
            self.texts.append(text)
        return next(fresh, None) is not None

    def _fresh(self, matches: Iterable[Match]) -> Iterator[tuple[Passage, str]]:
        for match in matches:
            if not self._shows(match) and (passage := passage_for(match)):
                bare = ANY_GUTTER.sub("", passage.text)
                if bare not in self._seen and (text := passage.render()):
                    self._seen.add(bare)
                    yield passage, text

    def _shows(self, match: Match) -> bool:
        return any(
            shown.match.source.id == match.source.id
            and shown.start <= match.start
            and match.end <= shown.end
            for shown in self._passages
        )

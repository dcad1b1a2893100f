"""What the hosts' session logs have in common, and what each must say for itself."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, dropwhile
from pathlib import Path
from typing import ClassVar

from ctxjev_core._history.steps import Message
from ctxjev_core.errors import FormatError
from ctxjev_core.transcripts.json_text import json_bytes
from ctxjev_core.transcripts.records import Lines, Record, last_records, records_in
from ctxjev_core.transcripts.source import Source
from ctxjev_core.transcripts.transcript import Transcript

COPY_MARK = "ctxjevCopy"
"""A key on the records of conversation that ctxjev writes. The hosts ignore it."""


class SessionLog(Transcript, ABC):
    """A host's log, up to the offset `end`.

    Only the records since the host's last compaction are in context. They are found from the end
    of the file, so the size of what comes before, and any damage in it, make no difference.
    """

    host: ClassVar[str]

    def __init__(self, source: Source, end: int) -> None:
        super().__init__([], source.path)
        self._earlier: tuple[Source, int] | None = None
        """Where the log ended just before its last compaction."""
        try:
            self._read(source, end)
        except (AttributeError, KeyError, TypeError) as error:
            raise FormatError(f"a record of this {self.host} log is malformed") from error

    def before_compaction(self) -> Transcript | None:
        earlier = self._earlier and type(self)(*self._earlier)
        if earlier:
            earlier.path = self.path
        return earlier if earlier and earlier.messages else None

    @classmethod
    def is_unused_copy(cls, source: Source) -> bool:
        """Whether ctxjev wrote a log, and nothing has been said in it since."""
        return COPY_MARK in next(filter(cls.owns, last_records(source, source.size)), {})

    # How a host's records are read.

    @abstractmethod
    def _read(self, source: Source, end: int) -> None:
        """Fills in `messages` and `model`, by way of `_since_compaction`."""

    @staticmethod
    @abstractmethod
    def owns(record: Record) -> bool:
        """Whether this is a record of conversation that only this host writes."""

    @staticmethod
    @abstractmethod
    def is_well_formed(record: Record) -> bool: ...

    @staticmethod
    @abstractmethod
    def message_in(record: Record) -> Message | None:
        """What the model is sent of a record."""

    # Where a host keeps its logs.

    @staticmethod
    @abstractmethod
    def home() -> Path:
        """The host's own folder."""

    @classmethod
    @abstractmethod
    def folder(cls) -> Path:
        """The folder that holds the logs of all projects."""

    @classmethod
    @abstractmethod
    def files(cls, project: Path | None) -> Iterable[Path]:
        """The logs that may be a project's, as far as their paths tell. `None` gives all."""

    @classmethod
    @abstractmethod
    def belongs_to(cls, project: Path, path: Path, opening: Iterable[Record]) -> bool:
        """Whether the log at `path`, given its first records, is a project's."""

    @staticmethod
    @abstractmethod
    def working_folder(record: Record) -> object:
        """What a record gives as the session's working folder, if anything."""

    @staticmethod
    @abstractmethod
    def id_of(path: Path) -> str: ...

    @staticmethod
    @abstractmethod
    def is_subagent(first: Record) -> bool:
        """Whether a log is a subagent's, given the first record that it `owns`."""

    def _since_compaction(
        self,
        source: Source,
        end: int,
        mark: bytes,
        is_compaction: Callable[[Record], bool],
    ) -> Iterator[Record]:
        """The last compaction's record and those after it. `mark` is text that such a one holds."""
        start = source.start
        opening: list[tuple[int, Record]] = []
        for offset, line in source.lines_backwards(end, mark):
            # A crash can leave the end of an earlier record on the same line.
            on_line = records_in([(offset, line)])
            if opening := list(dropwhile(lambda found: not is_compaction(found[1]), on_line)):
                self._earlier, start = (source, offset), offset + len(line)
                break
        lines = Lines(source, start, end, lenient=True)
        for offset, record in chain(opening, lines):
            if not (isinstance(record, dict) and self.is_well_formed(record)):
                place = source.line_number(offset)
                raise FormatError(f"line {place} is not a valid record of a {self.host} log")
            self.is_copy = self.is_copy or COPY_MARK in record
            yield record
        where = f"in {source.path.name}, " if source.path and source.path != self.path else ""
        self.notices += [where + notice for notice in lines.notices]

    def _copy_data(self, records: Iterable[Record]) -> bytes:
        marked = ({**each, COPY_MARK: True} if self.owns(each) else each for each in records)
        return b"".join(map(json_bytes, marked))

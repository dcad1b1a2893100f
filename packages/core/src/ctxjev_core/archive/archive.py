"""An archive: cuts by their id, and small records, in a store."""

from __future__ import annotations

import base64
import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Union

from ctxjev_core._history.cuts import CUT_ID, TEXT_SUFFIX, Cut, encoded, first_line_of
from ctxjev_core._history.steps import Image
from ctxjev_core.archive import layout
from ctxjev_core.archive.folder_store import FolderStore, check_writable
from ctxjev_core.archive.local import DEFAULT_FOLDER, LocalStore
from ctxjev_core.archive.pages import page_of_cut
from ctxjev_core.archive.places import Place, store_at
from ctxjev_core.archive.store import Store, StoredFile
from ctxjev_core.errors import CtxjevError, OptionError, RecallError, StorageError, describe
from ctxjev_core.files import state_dir

ArchiveChoice = Union["Archive", Place]

_DAY_SECONDS = 24 * 3600
_SIGNATURES = {b"\xff\xd8": "image/jpeg", b"GI": "image/gif", b"RI": "image/webp"}


class Archive:
    """Where cuts are kept, each in a file of its own.

    place: a folder, a URL, a `Store` or another archive. By default it is `archive` in the state
        folder, and the plugin's cuts can be read too.
    namespace: a tenant's name. No other namespace sees its cuts, and it can be deleted whole.
    """

    def __init__(self, place: ArchiveChoice | None = None, *, namespace: str | None = None) -> None:
        self._prefix = "" if namespace is None else layout.namespace_prefix(namespace)
        if isinstance(place, Archive):
            self._store: Store = place._store
            self._prefix = place._prefix + self._prefix
        elif place is None:
            self._store = LocalStore(state_dir() / DEFAULT_FOLDER)
        else:
            self._store = store_at(place)

    def __str__(self) -> str:
        return f"{self._store}/{self._prefix}".rstrip("/")

    @property
    def folder(self) -> Path | None:
        """Where the files are, if that is on this machine."""
        store = self._store
        return store.folder / self._prefix if isinstance(store, FolderStore) else None

    def check(self) -> None:
        """Raises `StorageError` unless cuts can be stored. It leaves nothing behind."""
        if self.folder:
            check_writable(self.folder)
            return
        probe = layout.record_name("checks", os.urandom(8).hex())
        self._write({probe: b"\n"})
        with suppress(Exception):  # the right to write does not bring the right to delete
            self._store.delete([self._prefix + probe])

    def store(self, cuts: Iterable[Cut]) -> None:
        """They are durable when this returns. One that was stored before is young again."""
        self._write({f"{cut.id}{cut.suffix}": cut.data for cut in cuts})

    def holds(self, cut_id: str) -> bool:
        """Whether the cut is there, and undamaged."""
        try:
            self.recall(cut_id)
        except RecallError:
            return False
        return True

    def recall(self, cut_id: str) -> str | bytes:
        """The original, exactly: text, or the bytes of an image."""
        name, data = self._file(cut_id)
        content = layout.decoded(data) if name.endswith(TEXT_SUFFIX) else data
        if content is None or first_line_of(cut_id, data) is None:
            raise RecallError(f"{name} no longer holds what was cut: it was edited or damaged")
        return content

    def texts(self, cut_ids: Collection[str]) -> dict[str, bytes]:
        """Many text cuts at once, as UTF-8 and not yet checked. Missing ones are left out."""
        if type(self).recall is not Archive.recall:  # a subclass that keeps its cuts elsewhere
            found = {cut_id: self.recall(cut_id) for cut_id in cut_ids if self.holds(cut_id)}
            return {key: encoded(text) for key, text in found.items() if isinstance(text, str)}
        files = self._read([cut_id + TEXT_SUFFIX for cut_id in cut_ids])
        return {name.removesuffix(TEXT_SUFFIX): data for name, data in files.items()}

    def path(self, cut_id: str) -> Path:
        name, _ = self._file(cut_id)
        if not isinstance(self._store, FolderStore):
            raise RecallError(f"the cut {cut_id} is not in a folder")
        return self._store.path(self._prefix + name)

    def image(self, cut_id: str) -> Image | None:
        """A cut as a provider takes an image, or `None` if it is text."""
        content = self.recall(cut_id)
        return image_of(content) if isinstance(content, bytes) else None

    def page(
        self,
        cut_id: str,
        *,
        grep: str | None = None,
        lines: str | None = None,
        page: int = 1,
        max_tokens: int | None = None,
    ) -> str:
        """A piece of a cut that is small enough to answer an agent's recall tool."""
        content = self.recall(cut_id)
        if isinstance(content, bytes):
            return "This cut is an image."
        return page_of_cut(cut_id, content, grep, lines, page, max_tokens)

    def record(self, kind: str, key: str) -> str | None:
        """The text that `set_record` stored, or `None` if there is none or it is damaged."""
        name, older = layout.record_name(kind, key), layout.unchecked_record_name(kind, key)
        found = self._read([name, older] if older else [name])
        sealed, unchecked = found.get(name, b""), found.get(older, b"")
        return layout.unsealed(sealed) or layout.unchecked(unchecked)

    def set_record(self, kind: str, key: str, text: str) -> str:
        """Stores `text` unless another writer came first, and returns the text that stands."""
        file = {layout.record_name(kind, key): layout.sealed(text)}
        if standing := self.record(kind, key):
            return standing
        self._write(file, overwrite=False)
        if standing := self.record(kind, key):
            return standing
        self._write(file)  # a damaged one was in the way
        return text

    def files(self) -> list[StoredFile]:
        """All that ctxjev wrote here, in the namespaces within it too."""
        with self._trying("list"):
            listed = [StoredFile(*file) for file in self._store.files(self._prefix)]
        found = (file._replace(name=file.name.removeprefix(self._prefix)) for file in listed)
        return [file for file in found if layout.OWN_FILE.fullmatch(file.name)]

    def clean(self, older_than_days: float, *, dry_run: bool = False) -> list[StoredFile]:
        """Deletes the files that were last stored longer ago than that, and returns them."""
        if not older_than_days >= 0:
            raise OptionError(f"an age must be 0 days or more, not {older_than_days!r}")
        cutoff = time.time() - older_than_days * _DAY_SECONDS
        old = [file for file in self.files() if file.time < cutoff]
        return old if dry_run else self._delete(old)

    def delete(self) -> list[StoredFile]:
        """Deletes all of `files()`, and returns them."""
        return self._delete(self.files())

    def _delete(self, files: list[StoredFile]) -> list[StoredFile]:
        with self._trying("delete from"):
            self._store.delete([self._prefix + file.name for file in files])
        return files

    def _file(self, cut_id: str) -> tuple[str, bytes]:
        check_id(cut_id)
        for suffixes in (layout.SUFFIXES[:1], layout.SUFFIXES[1:]):  # nearly all are text
            for file in self._read([cut_id + suffix for suffix in suffixes]).items():
                return file
        raise RecallError(f"there is no cut {cut_id} in {self}")

    def _read(self, names: list[str]) -> dict[str, bytes]:
        with self._trying("read"):
            found = self._store.read([self._prefix + name for name in names]) if names else {}
            return {name.removeprefix(self._prefix): bytes(data) for name, data in found.items()}

    def _write(self, files: dict[str, bytes], overwrite: bool = True) -> None:
        if files:
            with self._trying("write"):
                self._store.write({self._prefix + n: data for n, data in files.items()}, overwrite)

    @contextmanager
    def _trying(self, verb: str) -> Iterator[None]:
        try:
            yield
        except CtxjevError:
            raise
        except Exception as error:  # each store has errors of its own
            raise StorageError(f"cannot {verb} {self}: {describe(error)}") from error


def archive_for(choice: ArchiveChoice | None) -> Archive:
    """The archive that an `archive` option names. `None` is the default one."""
    return choice if isinstance(choice, Archive) else Archive(choice)


def check_id(cut_id: str) -> None:
    if not CUT_ID.fullmatch(cut_id):
        raise RecallError(f"{cut_id[:60]!r} is not a cut id, which is c and 18 digits")


def image_of(data: bytes) -> Image:
    return Image(_SIGNATURES.get(data[:2], "image/png"), base64.b64encode(data).decode())

"""A store at any URL that fsspec opens, such as `s3://bucket/cuts`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ctxjev_core.archive.store import StoredFile
from ctxjev_core.errors import OptionError

_CREDENTIALS = re.compile(r"(?<=://)[^/]*@|\?.*")


class UrlStore:
    """`options` go to fsspec, which otherwise finds endpoints and keys in the usual places."""

    def __init__(self, url: str, **options: Any) -> None:
        self._shown = _CREDENTIALS.sub("", url).rstrip("/")
        try:
            from fsspec.core import url_to_fs

            # Other replicas write here too, so no listing stays true.
            self._system, root = url_to_fs(url, **{"use_listings_cache": False, **options})
        except ImportError as error:
            extra = "s3" if url.startswith("s3") else "fsspec"
            advice = f"pip install 'ctxjev-core[{extra}]'"
            raise OptionError(f"cannot open {self} ({error}); run: {advice}") from error
        except Exception as error:  # each file system has errors of its own
            raise OptionError(f"cannot open {self}: {error}") from error
        self._root = f"{root.rstrip('/')}/"

    def __str__(self) -> str:
        return self._shown

    def read(self, names: Sequence[str]) -> dict[str, bytes]:
        paths, whole = [self._root + name for name in names], [None] * len(names)
        # Unlike `cat`, this takes no path for a pattern. Both fetch many at once.
        contents = self._system.cat_ranges(paths, whole, whole, on_error="return")
        for content in contents:
            if isinstance(content, Exception) and not isinstance(content, FileNotFoundError):
                raise content
        return {name: data for name, data in zip(names, contents) if isinstance(data, bytes)}

    def write(self, files: Mapping[str, bytes], overwrite: bool) -> None:
        paths = {self._root + name: data for name, data in files.items()}
        if not self._system.async_impl:  # object stores have no folders, and would make a bucket
            for folder in {path.rpartition("/")[0] for path in paths}:
                self._system.makedirs(folder, exist_ok=True)
        if overwrite:
            self._system.pipe(paths)
            return
        for path, data in paths.items():
            try:
                self._system.pipe_file(path, data, mode="create")
            except OSError:  # S3's refusal does not arrive as FileExistsError
                if not self._system.exists(path):
                    raise

    def files(self, prefix: str) -> Iterator[StoredFile]:
        for path, about in self._system.find(self._root + prefix, detail=True).items():
            # S3 lists the time, which saves a request for each file.
            time = about.get("LastModified") or self._system.modified(path)
            yield StoredFile(path.removeprefix(self._root), about["size"], time.timestamp())

    def delete(self, names: Sequence[str]) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                self._system.rm_file(self._root + name)

"""From what a user names as the archive to a store. A new kind of store is one case here."""

from __future__ import annotations

import os
import re
from typing import Union

from ctxjev_core.archive.folder_store import FolderStore
from ctxjev_core.archive.store import Store
from ctxjev_core.errors import OptionError
from ctxjev_core.files import located

Place = Union[str, "os.PathLike[str]", Store]

# One letter is a drive. `Path` makes one slash of a URL's two.
_URL = re.compile(r"((?:\w+::)*[A-Za-z][\w+.-]+):/+")


def store_at(place: Place) -> Store:
    if isinstance(place, Store):
        return place
    name = os.fspath(place) if isinstance(place, (str, os.PathLike)) else None
    if not isinstance(name, str) or not name.strip() or "\0" in name:
        raise OptionError(
            "an archive is a folder, a URL, an Archive, or a Store with the methods read, write, "
            f"files and delete, not {place!r:.60}"
        )
    url = _URL.match(name)
    if not url:
        return FolderStore(located(name))
    if url[1] == "file":
        from urllib.request import url2pathname

        return FolderStore(located(url2pathname(f"/{name[url.end() :]}")))
    from ctxjev_core.archive.url_store import UrlStore

    return UrlStore(name if "://" in name else name.replace(":/", "://", 1))

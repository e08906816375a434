"""Files that are read again only when they change: other markers' arrive, and grading goes on."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Read = TypeVar("Read")


class WatchedFiles:
    def __init__(self) -> None:
        self.known: dict[tuple[Path, object], Any] = {}  # By the file, and what was made of it.
        self.stamps: dict[Path, object] = {}

    def read(self, path: Path, kind: object, read: Callable[[], Read]) -> Read:
        """What `read` makes of the file. `kind` tells that from anything else that is made of it."""
        if self.stamps.get(path) != stamp_of(path):
            self.known = {key: value for key, value in self.known.items() if key[0] != path}
            self.stamps[path] = stamp_of(path)
        if (path, kind) not in self.known:
            self.known[path, kind] = read()
        return self.known[path, kind]

    def written(self, path: Path) -> None:
        """The change is ours, and what was made of the file has been changed to match."""
        self.stamps[path] = stamp_of(path)


def stamp_of(path: Path) -> object:
    status = path.stat() if path.exists() else None
    return status and (status.st_mtime_ns, status.st_size, status.st_ino)

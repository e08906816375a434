"""A cache of parsed files that notices changes, since marks and grades keep arriving while the server runs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Read = TypeVar("Read")


class WatchedFiles:
    def __init__(self) -> None:
        self.known: dict[tuple[Path, object], Any] = {}  # By path and `kind`.
        self.stamps: dict[Path, object] = {}

    def read(self, path: Path, kind: object, read: Callable[[], Read]) -> Read:
        """Return `read()`, cached until the file changes. `kind` separates different results for one file."""
        if self.stamps.get(path) != stamp_of(path):
            self.known = {key: value for key, value in self.known.items() if key[0] != path}
            self.stamps[path] = stamp_of(path)
        if (path, kind) not in self.known:
            self.known[path, kind] = read()
        return self.known[path, kind]

    def written(self, path: Path) -> None:
        """Keep the cache after our own write. The caller must update the cached values to match."""
        self.stamps[path] = stamp_of(path)


def stamp_of(path: Path) -> object:
    status = path.stat() if path.exists() else None
    return status and (status.st_mtime_ns, status.st_size, status.st_ino)

"""Writing files so that an interruption loses nothing."""

import os
from itertools import count
from pathlib import Path


def write_atomically(path: Path, content: bytes, durable: bool = False) -> None:
    """Leave either the old file or the whole new one, whenever the process is killed.

    A `durable` write takes longer, and does so after a power cut too.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        if durable:
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def unused_path(path: Path) -> Path:
    """Return `path`, or the first of `name-2.ext`, `name-3.ext`, ... that is free."""
    if not path.exists():
        return path
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(candidate for candidate in numbered if not candidate.exists())

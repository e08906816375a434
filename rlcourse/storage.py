"""Reading and writing files: atomic writes, zips, versioned `.npz` files and digests."""

import hashlib
import io
import os
import time
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from rlcourse.errors import CourseError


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


def read_at_most(path: Path, limit: int) -> bytes:
    """One byte more than `limit` is read, so that whoever parses the content sees that it is too large."""
    with path.open("rb") as file:
        return file.read(limit + 1)


def digest(value: object) -> str:
    """The SHA-256 of bytes, of text, or of any other value's `ascii`."""
    text = value if isinstance(value, bytes | str) else ascii(value)
    return hashlib.sha256(text.encode() if isinstance(text, str) else text).hexdigest()


def digest_files(paths: Iterable[Path]) -> str:
    """Of the names and contents of those that exist, wherever they lie and whatever their line endings."""
    files = ((path.name, path.read_bytes().replace(b"\r\n", b"\n")) for path in paths if path.is_file())
    return digest(sorted((name, digest(content)) for name, content in files))


def zipped(members: Mapping[str, bytes], executable: Collection[str] = (), now: bool = False) -> bytes:
    """The same members give the same bytes, unless they are dated `now`."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name, time.localtime()[:6]) if now else zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def npz_bytes(format: int, **arrays: Any) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, format=format, **arrays)
    return file.getvalue()


@contextmanager
def open_npz(content: bytes, newest_format: int, explain: Callable[[str], str] = str) -> Iterator[Any]:
    """Any error in the block becomes a CourseError, whose message `explain` makes from "is cut off..." or the like."""
    try:
        with np.load(io.BytesIO(content)) as file:
            if file["format"] not in range(1, newest_format + 1):
                raise CourseError("was saved by a newer version of rlcourse")
            yield file
    except CourseError as problem:
        raise CourseError(explain(str(problem))) from None
    except Exception:  # zipfile, zlib, NumPy and json each have their own ways to fail.
        raise CourseError(explain("is cut off, or is not a file that rlcourse wrote for this")) from None

"""Listing the files of a submission, through folders and zips, without writing any of them to disk."""

import errno
import io
import os
import stat
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from rlcourse.errors import CourseError, GraderFault
from rlcourse.paths import RESULTS_FOLDER

MAX_FILES = 2_000
MAX_DEPTH = 16  # Of folders.
MAX_NESTING = 3  # Of zips in zips.
MAX_ARCHIVE_BYTES = 128 * 2**20
MAX_READ_BYTES = 200 * 2**20  # All that is read from one submission, unpacked.
CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}


@dataclass(frozen=True, eq=False)
class File:
    path: PurePosixPath  # Within the submission.
    modified: float
    read: Callable[[int], bytes]  # Takes a limit, and returns up to one byte more than that.


@dataclass(frozen=True)
class Part:
    """One student's file or folder, inside the download of a whole class."""

    container: Path  # A folder or a zip.
    location: str  # Within the container.
    name: str  # What the student called it.
    order: int | None = None  # Upload order, which stands in for time: a download dates all files alike.


HandedIn = Path | tuple[Part, ...]


@contextmanager
def files_in(entry: HandedIn) -> Iterator[list[File]]:
    with ExitStack() as stack:
        listing = Listing(stack)
        if isinstance(entry, Path):
            listing.add_path(entry, PurePosixPath() if entry.is_dir() else PurePosixPath(entry.name))
        else:
            for part in entry:
                listing.add_part(part)
        yield listing.files


@lru_cache(maxsize=1)
def open_download(path: Path, modified: int) -> zipfile.ZipFile:
    """Kept open until the file changes: reading its index for each student would take quadratic time."""
    return zipfile.ZipFile(path)


def is_clutter(path: PurePosixPath) -> bool:
    """What systems and tools leave behind, and the earlier runs and zips that rlcourse keeps."""
    hidden = any(part in CLUTTER or part.startswith(".") for part in path.parts)
    return hidden or f"/{RESULTS_FOLDER}/history/" in f"/{path}/"


@dataclass
class Listing:
    stack: ExitStack
    files: list[File] = field(default_factory=list)
    seen: int = 0
    bytes_left: int = MAX_READ_BYTES

    def add_part(self, part: Part) -> None:
        start = len(self.files)
        if part.container.is_dir():
            self.add_path(part.container / part.location, PurePosixPath(part.name))
        else:
            archive = open_download(part.container, part.container.stat().st_mtime_ns)
            self.add_member(archive, archive.getinfo(part.location), PurePosixPath(), part.name, nesting=0)
        if part.order is not None:
            self.files[start:] = [replace(file, modified=part.order) for file in self.files[start:]]

    def add_path(self, real: Path, path: PurePosixPath) -> None:
        status = real.lstat()
        self.admit(path, is_link=stat.S_ISLNK(status.st_mode))
        if stat.S_ISDIR(status.st_mode):
            for name in sorted(entry.name for entry in os.scandir(real)):
                # A name that is not valid text must still be printable in notes.
                inner = path / name.encode(errors="replace").decode()
                if not is_clutter(inner):
                    self.add_path(real / name, inner)
        elif stat.S_ISREG(status.st_mode):
            self.add_file(path, status.st_mtime, lambda: real.open("rb"), nesting=0)

    def add_file(
        self, path: PurePosixPath, modified: float, open_file: Callable[[], IO[bytes]], nesting: int
    ) -> None:
        read = partial(self.read, path, open_file)
        if path.suffix.lower() != ".zip":
            self.files.append(File(path, modified, read))
            return
        if nesting >= MAX_NESTING:
            raise refusal(f"has zips nested more than {MAX_NESTING} deep")
        content = read(MAX_ARCHIVE_BYTES)
        if len(content) > MAX_ARCHIVE_BYTES:
            raise refusal(f"has a zip of more than {MAX_ARCHIVE_BYTES >> 20} MB")
        if content.count(b"PK\x01\x02") > 50 * MAX_FILES:  # Even listing so many members would take long.
            raise refusal(f"has more than {MAX_FILES} files")
        try:
            archive = self.stack.enter_context(zipfile.ZipFile(io.BytesIO(content)))
        except Exception:  # Damage shows as many kinds of error.
            self.files.append(File(path.with_name(f"{path.name} (damaged)"), modified, read))
            return
        for member in archive.infolist():
            self.add_member(archive, member, path, member.filename, nesting + 1)

    def add_member(
        self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: PurePosixPath, name: str, nesting: int
    ) -> None:
        inner = PurePosixPath(name.replace("\\", "/"))
        if inner.is_absolute() or ".." in inner.parts:
            raise refusal(f"has a path that leads out of its zip ({name[:80]})")
        if not is_clutter(inner) and not name.endswith(("/", "\\")):
            self.admit(path / inner, is_link=stat.S_ISLNK(member.external_attr >> 16))
            when = time.mktime((*member.date_time, 0, 0, -1))
            self.add_file(path / inner, when, partial(open_member, archive, member), nesting)

    def admit(self, path: PurePosixPath, is_link: bool) -> None:
        self.seen += 1
        if is_link:
            raise refusal(f"has a link ({path}) in the place of a file")
        if self.seen > MAX_FILES:
            raise refusal(f"has more than {MAX_FILES} files")
        if len(path.parts) > MAX_DEPTH:
            raise refusal(f"has folders nested more than {MAX_DEPTH} deep")

    def read(self, path: PurePosixPath, open_file: Callable[[], IO[bytes]], limit: int) -> bytes:
        try:
            with open_file() as file:
                content = file.read(min(limit, self.bytes_left) + 1)
        except Exception as error:  # Encrypted, cut off or unreadable.
            # A damaged zip can give EINVAL. The system's other errors are not the student's doing.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise GraderFault(f"{path} cannot be read here: {error.strerror}.") from None
            raise refusal(f"has a file that cannot be unpacked ({path})") from None
        self.bytes_left -= len(content)
        if self.bytes_left < 0:
            raise refusal(f"is more than {MAX_READ_BYTES >> 20} MB unpacked")
        return content


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile bounds what it unpacks at a time only for these two methods.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError
    return archive.open(member)


def refusal(what: str) -> CourseError:
    return CourseError(
        f"The submission {what}: hand in only the notebook, or the zip from `rlcourse submit`."
    )

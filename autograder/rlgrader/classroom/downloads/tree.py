"""A download as a tree of files, whether it is a folder or still a zip."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from rlcourse.errors import CourseError
from rlgrader.classroom.entries import Entry
from rlgrader.intake.unpacking import MAX_DEPTH, Part

CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
NOTEBOOK = re.compile(r"\.ipynb|\.zip$", re.IGNORECASE)  # A zip is taken to hold one.
GRADED = re.compile(rf"{NOTEBOOK.pattern}|\.(npz|py)$", re.IGNORECASE)


@dataclass(frozen=True)
class Node:
    container: Path
    name: str
    location: PurePosixPath
    packed: dict[str, Any] | str | None  # In a zip: a folder's contents, or a file's member name.

    @classmethod
    def open(cls, path: Path) -> "Node":
        if path.is_dir():
            return cls(path, path.resolve().name, PurePosixPath(), None)
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.namelist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise CourseError(f"{path} is cut off, or is not a zip: download it again.") from None
        root: dict[str, Any] = {}
        for member in members:
            # Stop splitting below the depth that any layout uses. Intake refuses such paths later.
            *folders, file = member.replace("\\", "/").lstrip("/").split("/", 2 * MAX_DEPTH)
            folder = root
            for name in (name for name in folders if name not in ("", ".")):
                if not isinstance(folder.get(name), dict):
                    folder[name] = {}
                folder = folder[name]
            if file:
                folder.setdefault(file, member)
        return cls(path, path.name, PurePosixPath(), root)

    @property
    def is_folder(self) -> bool:
        if self.packed is None:
            path = self.container / self.location
            return path.is_dir() and not (self.location.parts and path.is_symlink())
        return isinstance(self.packed, dict)

    def children(self) -> list["Node"]:
        if not self.is_folder:
            return []
        if isinstance(self.packed, dict):
            contents = self.packed
        else:
            contents = dict.fromkeys(path.name for path in (self.container / self.location).iterdir())
        return [
            Node(self.container, name, self.location / name, contents[name])
            for name in sorted(contents)
            if name not in CLUTTER and (name == ".." or not name.startswith("."))
        ]

    def child(self, name: str) -> "Node | None":
        return next((child for child in self.children() if child.name == name), None)

    def read(self) -> bytes:
        if isinstance(self.packed, str):
            with zipfile.ZipFile(self.container) as archive:
                return archive.read(self.packed)
        return (self.container / self.location).read_bytes()

    def parts(self, name: str | None = None, order: int | None = None) -> tuple[Part, ...]:
        """This node as a submission's parts: a folder's contents, or a file under the student's own `name`."""
        if name is None:
            name = "" if self.is_folder else self.name
        if isinstance(self.packed, dict):
            inner = (child.parts(str(PurePosixPath(name, child.name)), order) for child in self.children())
            return tuple(part for parts in inner for part in parts)
        name = name.encode(errors="replace").decode()
        return (Part(self.container, self.packed or str(self.location), name, order),)


Split = tuple[list[Entry], list[Node]]  # The entries that a layout recognises, and the nodes left over.


def holds(parts: Sequence[Part], pattern: re.Pattern[str]) -> bool:
    """Whether any file's name has the pattern in it."""
    names = [PurePosixPath(part.name).name for part in parts]
    inside = (path.name for part in parts for path in (part.container / part.location).glob("**/*"))
    return any(map(pattern.search, chain(names, inside)))

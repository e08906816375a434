"""Remembering what has been built from what, so that a build with nothing to do does nothing."""

import json
import sys
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from rlcourse import paths
from rlcourse.storage import digest_files, write_atomically
from rlgrader.course.private import PACKAGE, inputs_in

FORMAT = 1
LIBRARIES = ("autograd", "gymnasium", "hatchling", "nbgrader", "numpy", "otter-grader")
FOLDERS = ("rlcourse", "autograder/rlgrader", "assets")
SETTINGS = ("nbgrader_config.py", "pyproject.toml", "autograder/pyproject.toml", "constraints.txt", "LICENSE")


class BuildCache:
    """Kept under build/, which Git ignores: a fresh clone, as in CI, builds everything."""

    def __init__(self, root: Path) -> None:
        self.path = root / "build" / "built.json"
        # Drivers may use any of the course's code, so every output depends on all of it.
        folders = {paths.PACKAGE, PACKAGE, *(root / name for name in FOLDERS)}
        files = [*inputs_in(*folders), *(root / name for name in SETTINGS)]
        self.code = [FORMAT, str(root), sys.version, *map(version, LIBRARIES), digest_files(files)]
        try:
            self.entries = dict(json.loads(self.path.read_bytes()))
        except (OSError, ValueError, TypeError):
            self.entries = {}

    def holds(self, name: str, inputs: str, outputs: Iterable[Path]) -> bool:
        return self.entries.get(name) == [*self.code, inputs, digest_files(outputs)]

    def record(self, name: str, inputs: str, outputs: Iterable[Path]) -> None:
        """`inputs` is a digest taken before the work, so that a file saved meanwhile is built again."""
        self.entries[name] = [*self.code, inputs, digest_files(outputs)]
        write_atomically(self.path, json.dumps(self.entries, indent=1).encode())

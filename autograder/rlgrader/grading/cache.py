"""The grades that are kept so that nothing is graded twice."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import msgspec

from rlcourse import paths
from rlcourse.scoring.submission import Submission
from rlcourse.storage import digest, digest_files, write_atomically
from rlgrader.course.private import PACKAGE, Private
from rlgrader.grading.grade import Grade

LIBRARIES = ("numpy", "gymnasium", "autograd", "Box2D", "ipython")


@dataclass(frozen=True)
class Cache:
    """A grade's file name is a digest of all its inputs, including the grader's code, so none is ever stale."""

    folder: Path
    grader: str

    @classmethod
    def open(cls, folder: Path, private: Private) -> "Cache":
        files = [private.hidden_path, private.assignment.public_path]
        files += [other.release_path for other in private.assignment.course.assignments()]
        files += [file for package in (paths.PACKAGE, PACKAGE) for file in package.rglob("*.py")]
        return cls(folder, digest([sys.version, *map(version, LIBRARIES), digest_files(files)]))

    def path_for(self, submission: Submission) -> Path:
        return self.folder / f"{digest((self.grader, submission))}.json"


def read_grade(path: Path) -> Grade | None:
    with suppress(FileNotFoundError, msgspec.DecodeError):  # A power cut can leave even a renamed file empty.
        return msgspec.json.decode(path.read_bytes(), type=Grade)
    return None


def write_grade(path: Path, grade: Grade) -> None:
    write_atomically(path, msgspec.json.encode(grade))

"""The grades that are kept so that nothing is graded twice."""

import hashlib
import json
import sys
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from rlcourse.checks.verdict import Verdict
from rlcourse.course import PACKAGE as STUDENTS_PACKAGE
from rlcourse.files import write_atomically
from rlcourse.scoring.scorer import Mark
from rlcourse.scoring.submission import Submission
from rlgrader.grade import Grade
from rlgrader.private import PACKAGE, Private

FORMAT = 2
LIBRARIES = ("numpy", "gymnasium", "autograd", "Box2D", "ipython")


@dataclass(frozen=True)
class Cache:
    """Each grade is filed under a digest of all that it depends on, so a stale one is never found."""

    folder: Path
    grader: str

    @classmethod
    def open(cls, folder: Path, private: Private) -> "Cache":
        assignment = private.assignment
        files = [private.hidden_path, assignment.public_path]
        files += [other.release_path for other in assignment.course.assignments()]
        files += [file for package in (STUDENTS_PACKAGE, PACKAGE) for file in sorted(package.rglob("*.py"))]
        digest = hashlib.sha256(repr((FORMAT, sys.version, *map(version, LIBRARIES))).encode())
        for file in files:
            digest.update(hashlib.sha256(file.read_bytes()).digest())
        return cls(folder, digest.hexdigest())

    def path_for(self, submission: Submission) -> Path:
        return self.folder / f"{hashlib.sha256(ascii((self.grader, submission)).encode()).hexdigest()}.json"


def read_grade(path: Path) -> Grade | None:
    try:
        fields = json.loads(path.read_bytes())["grade"]
    except (FileNotFoundError, ValueError):  # A power cut can leave even a renamed file empty.
        return None
    marks = (Mark(**{**mark, "verdict": Verdict.from_json(mark["verdict"])}) for mark in fields["marks"])
    remarks = {name: tuple(fields[name]) for name in ("notes", "doubts")}
    return Grade(**{**fields, **remarks, "marks": tuple(marks)})


def write_grade(path: Path, grade: Grade) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, "grade": asdict(grade)}).encode())

"""`course.toml`: what is released, when it is due, what lateness costs, and the points of written answers."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from dateutil import tz

from rlcourse.course import Course, full_name
from rlcourse.errors import CourseError
from rlgrader.course.times import parse_time

FILE = "course.toml"
Points = Annotated[float, msgspec.Meta(ge=0, le=10_000)]
Count = Annotated[int, msgspec.Meta(ge=0, le=10_000)]


class LateRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    percent_per_day: Annotated[float, msgspec.Meta(ge=0, le=100)] = 0.0
    free_days: Count = 0
    grace_minutes: Count = 0


class AssignmentRules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    due: Any = None  # Text, or one of TOML's own dates.
    written: Points | dict[str, Points] | None = None


class CourseFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    released: list[str] | None = None
    timezone: str | None = None
    late: LateRule = LateRule()
    assignments: dict[str, AssignmentRules] = {}


@dataclass(frozen=True)
class Rules:
    released: list[str] | None = None  # None for all.
    zone: tzinfo = field(default_factory=tz.tzlocal)
    late: LateRule = field(default_factory=LateRule)
    due: dict[str, datetime] = field(default_factory=dict)
    written: dict[str, float | dict[str, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, course: Course, grades: Path | None = None) -> "Rules":
        """Read the nearest course.toml in or above the folder `grades`, or else the course folder's."""
        folders = [grades.resolve(), *grades.resolve().parents] if grades else []
        paths = (folder / FILE for folder in (*folders, course.root) if folder)
        path = next(filter(Path.exists, paths), None)
        if path is None:
            return cls()
        try:
            return cls.read(path.read_text("utf-8-sig"), course)
        except UnicodeDecodeError:
            raise CourseError(f"{path} is not UTF-8 text: save it as that.") from None
        except (msgspec.DecodeError, ValueError, CourseError) as problem:
            raise CourseError(f"In {path}: {str(problem).replace('`$.', '`').removesuffix('.')}.") from None

    @classmethod
    def read(cls, text: str, course: Course) -> "Rules":
        file = msgspec.toml.decode(text, type=CourseFile)
        zone = tz.gettz(file.timezone) if file.timezone else tz.tzlocal()
        if zone is None:
            raise ValueError(f"there is no time zone {file.timezone!r}: name one like Europe/Berlin")
        folders = (course.root / "source" if course.root else course.releases).glob("[!._]*")
        names = sorted(path.name for path in folders if path.is_dir())
        rules = {full_name(name, names): one for name, one in file.assignments.items()}
        if len(rules) < len(file.assignments):
            raise ValueError("an assignment has two sections, under different names")
        return cls(
            None if file.released is None else [full_name(name, names) for name in file.released],
            zone,
            file.late,
            {name: parse_time(str(one.due), zone) for name, one in rules.items() if one.due is not None},
            {name: one.written for name, one in rules.items() if one.written is not None},
        )

    def releases(self, assignment: str) -> bool:
        return self.released is None or assignment in self.released

    def written_points(self, assignment: str, in_notebook: dict[str, float]) -> dict[str, float]:
        """The points of each question: from course.toml if it gives them, or else from the question's cell."""
        ours = self.written.get(assignment, {})
        if not isinstance(ours, dict):
            return dict.fromkeys(in_notebook, ours)
        for name in ours.keys() - in_notebook.keys():
            raise CourseError(
                f"In {FILE}: {assignment} has no question {name!r}: choose from {', '.join(in_notebook)}."
            )
        return in_notebook | ours

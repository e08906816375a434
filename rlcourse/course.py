"""Where a course keeps its assignments: in a course folder, or in the installed package."""

import hashlib
import importlib
import sys
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType

from rlcourse.checks.declaration import Declaration, Exercise, TrainedResult
from rlcourse.checks.fixtures import Fixtures
from rlcourse.checks.plain_tests import plain_test
from rlcourse.errors import CourseError
from rlcourse.notebooks.notebook import Notebook

PACKAGE = Path(__file__).resolve().parent


def is_course_folder(folder: Path) -> bool:
    marks = ("nbgrader_config.py", "source", "rlcourse/assignments", "autograder/rlgrader")
    return all((folder / mark).exists() for mark in marks)


def import_path(path: Path) -> ModuleType:
    """Import a module or package by its location, so that a course folder need not be installed."""
    parent = "rlcourse_" + hashlib.sha256(bytes(path.parent)).hexdigest()[:12]
    sys.modules.setdefault(parent, ModuleType(parent)).__path__ = [str(path.parent)]
    return importlib.import_module(f"{parent}.{path.stem}")


def load_declaration(folder: Path) -> Declaration:
    """An assignment that has only plain test cells need not declare anything."""
    return import_path(folder).DECLARATION if (folder / "__init__.py").exists() else Declaration()


@dataclass(frozen=True)
class Course:
    root: Path | None  # The course folder; None for the course inside an installed wheel.

    @classmethod
    @cache  # A confined worker may not be able to look, and inherits the answer.
    def installed(cls) -> "Course":
        return cls(PACKAGE.parent if is_course_folder(PACKAGE.parent) else None)

    @classmethod
    def find(cls, start: Path | None = None) -> "Course":
        """The course folder that holds `start` (the current folder), or else the installed course."""
        here = (start or Path.cwd()).resolve()
        return next((cls(path) for path in (here, *here.parents) if is_course_folder(path)), cls.installed())

    @property
    def package(self) -> Path:
        return self.root / "rlcourse" if self.root else PACKAGE

    @property
    def releases(self) -> Path:
        return (self.root or PACKAGE) / "release"

    @property
    def assets(self) -> Path:
        return (self.root or PACKAGE) / "assets"

    def assignments(self) -> list["Assignment"]:
        """The assignments that have been released, in teaching order."""
        assignments = (Assignment(self, folder.name) for folder in sorted(self.releases.glob("*")))
        return [assignment for assignment in assignments if assignment.release_path.exists()]

    def assignment(self, name: str) -> "Assignment":
        """Look an assignment up by its name (`01_expected_sarsa`) or either half of it."""
        assignments = self.assignments()
        for assignment in assignments:
            if Path(name).name in (assignment.name, *assignment.name.split("_", 1)):
                return assignment
        known = ", ".join(assignment.name for assignment in assignments)
        raise CourseError(f"There is no assignment called {name!r}: choose from {known}.")


@dataclass(frozen=True)
class Assignment:
    """What students have of one assignment: its blank notebook, its declaration and its public cases."""

    course: Course
    name: str

    @property
    def folder(self) -> Path:
        """The declaration's package, named as the assignment without its number."""
        return self.course.package / "assignments" / self.name.lstrip("0123456789_")

    @property
    def release_path(self) -> Path:
        return self.course.releases / self.name / f"{self.name}.ipynb"

    @property
    def public_path(self) -> Path:
        return self.folder / "public.npz"

    @cached_property
    def release(self) -> Notebook:
        return Notebook.parse(self.release_path.read_bytes(), self.release_path.name)

    @cached_property
    def declaration(self) -> Declaration:
        return load_declaration(self.folder)

    @cached_property
    def public(self) -> Fixtures:
        return Fixtures.read(self.public_path)

    @cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        """All the code that is graded: what is declared, and then plain test cells."""
        return (*self.declaration.exercises, *map(plain_test, self.public.plain_tests))

    def part(self, name: str) -> Exercise | TrainedResult:
        parts = self.declaration.parts
        if name not in parts:
            raise CourseError(f"{self.name} has no exercise called {name!r}: choose from {', '.join(parts)}.")
        return parts[name]

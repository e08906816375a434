"""A course and its assignments, as students have them."""

import importlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

from cloudpickle import register_pickle_by_value

from rlcourse.checks.declaration import Declaration, Exercise, TrainedResult
from rlcourse.checks.fixtures import Fixtures
from rlcourse.checks.plain_tests import plain_test
from rlcourse.errors import CourseError
from rlcourse.experiments.algorithm import Algorithm
from rlcourse.notebooks.notebook import Notebook
from rlcourse.paths import INSTALLED_ROOT, PACKAGE, course_root
from rlcourse.storage import digest


def import_path(path: Path) -> ModuleType:
    """Import a module or package by its location, so that a course folder need not be installed."""
    parent = "rlcourse_" + digest(bytes(path.parent))[:12]
    sys.modules.setdefault(parent, ModuleType(parent)).__path__ = [str(path.parent)]
    # Only this process knows the package's name, so a sweep must send its code to the workers.
    register_pickle_by_value(sys.modules[parent])
    return importlib.import_module(f"{parent}.{path.stem}")


def full_name(name: str, known: Sequence[str]) -> str:
    """An assignment goes by its name (`01_expected_sarsa`), by either half of it, or by its folder's path."""
    for one in known:
        if Path(name).name in (one, *one.split("_", 1)):
            return one
    raise CourseError(f"There is no assignment called {name!r}: choose from {', '.join(known)}.")


def load_declaration(folder: Path) -> Declaration:
    """An assignment that has only plain test cells need not declare anything."""
    return import_path(folder).DECLARATION if (folder / "__init__.py").exists() else Declaration()


@dataclass(frozen=True)
class Course:
    root: Path | None  # The course folder; None for the course inside an installed wheel.

    @classmethod
    def installed(cls) -> "Course":
        return cls(INSTALLED_ROOT)

    @classmethod
    def find(cls, start: Path | None = None) -> "Course":
        return cls(course_root(start))

    @property
    def package(self) -> Path:
        return self.root / "rlcourse" if self.root else PACKAGE

    @property
    def releases(self) -> Path:
        return (self.root or PACKAGE) / "release"

    def assignments(self) -> list["Assignment"]:
        """The assignments that have been released, in teaching order."""
        assignments = (Assignment(self, folder.name) for folder in sorted(self.releases.glob("*")))
        return [assignment for assignment in assignments if assignment.release_path.exists()]

    def assignment(self, name: str) -> "Assignment":
        return Assignment(self, full_name(name, [assignment.name for assignment in self.assignments()]))

    def algorithm(self, name: str) -> tuple["Assignment", Algorithm]:
        """The algorithm with this name, and the assignment whose notebook has its code."""
        known = [(one, algorithm) for one in self.assignments() for algorithm in one.declaration.algorithms]
        for assignment, algorithm in known:
            if name.lower().replace("_", "-") in (algorithm.name, *algorithm.aliases):
                return assignment, algorithm
        names = ", ".join(algorithm.name for _, algorithm in known)
        raise CourseError(f"There is no algorithm called {name!r}: choose from {names}.")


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

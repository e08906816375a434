"""The parts of an assignment that students never see."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rlcourse.checks.fixtures import Fixtures
from rlcourse.course import Assignment, Course, import_path
from rlcourse.errors import CourseError
from rlgrader.edits import Convention, Mistake
from rlgrader.policy import Policy
from rlgrader.source import Source

PACKAGE = Path(__file__).resolve().parent
PUBLIC_SEED = "public"


@dataclass(frozen=True)
class Private:
    assignment: Assignment

    @property
    def package(self) -> Path:
        root = self.assignment.course.root
        return root / "autograder" / "rlgrader" if root else PACKAGE

    @property
    def folder(self) -> Path:
        return self.package / "assignments" / self.assignment.folder.name

    @property
    def hidden_path(self) -> Path:
        return self.folder / "hidden.npz"

    @property
    def source_path(self) -> Path | None:
        root, name = self.assignment.course.root, self.assignment.name
        return root / "source" / name / f"{name}.ipynb" if root else None

    @property
    def seed_path(self) -> Path:
        return self.package / "assignments" / "seed.txt"

    @property
    def secrets(self) -> list[Path]:
        """What student code must not be able to read."""
        root = self.assignment.course.root
        folders = (
            [root / name for name in ("source", "autograder", "submitted", "dist", ".git")] if root else []
        )
        return [PACKAGE, *folders]

    @cached_property
    def source(self) -> Source:
        if self.source_path is None:
            raise CourseError("This needs the source notebooks: run it in the course folder.")
        return Source.read(self.source_path)

    @cached_property
    def question_points(self) -> dict[str, float]:
        """What each written answer is worth under the policy in the course folder."""
        return self.points_under(Policy.of(self.assignment.course))

    def points_under(self, policy: Policy) -> dict[str, float]:
        notebook = self.source if self.source_path else Source.read(self.assignment.release_path)
        return policy.written_points(self.assignment.name, notebook.question_points)

    @cached_property
    def seed(self) -> str:
        return self.seed_path.read_text("utf-8-sig", "replace").strip()

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return self.declared("MISTAKES")

    @cached_property
    def conventions(self) -> list[Convention]:
        return self.declared("CONVENTIONS")

    def declared(self, name: str) -> list:
        exists = (self.folder / "__init__.py").exists()
        return list(getattr(import_path(self.folder), name, [])) if exists else []

    def fingerprint(self) -> str:
        """A digest of all that the fixtures are made from. Prose, outputs and demonstrations do not count."""
        source = self.source
        code = [cell.source for cell in source.cells if cell.kind == "code" and not cell.demonstration]
        tests = [cell.source for cell in source.tests.values()]
        files = [
            path.read_text("utf-8")
            for folder in (self.assignment.folder, self.folder)
            for path in sorted(folder.glob("*.py"))
        ]
        parts = [code, tests, source.points, float(sum(source.question_points.values())), files, self.seed]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]

    @cached_property
    def hidden(self) -> Fixtures:
        """The hidden fixtures, unless they are stale: grades from those would be wrong."""
        hidden = Fixtures.read(self.hidden_path)
        if self.source_path and {hidden.fingerprint, self.assignment.public.fingerprint} != {
            self.fingerprint()
        }:
            raise CourseError(
                f"The fixtures of {self.assignment.name} are older than its source: run `rlgrader build`."
            )
        if hidden.fingerprint != self.assignment.public.fingerprint:
            raise CourseError(
                "rlcourse and rlgrader are from different builds: install both from the same one."
            )
        return hidden


def source_folders(course: Course) -> list[Path]:
    if course.root is None:
        raise CourseError(
            "There is no course folder here: run this where nbgrader_config.py and source/ are."
        )
    paths = sorted((course.root / "source").iterdir())
    return [path for path in paths if path.is_dir() and path.name[0] not in "._"]


def sources(course: Course, names: Sequence[str] = ()) -> list[Private]:
    """The named assignments under source/, released yet or not; with no names, all of them."""
    folders = source_folders(course)

    def find(name: str) -> Path:
        for folder in folders:
            if Path(name).name in (folder.name, *folder.name.split("_", 1)):
                return folder
        raise CourseError(f"There is no source/{name}: choose from {', '.join(one.name for one in folders)}.")

    chosen = list(dict.fromkeys(map(find, names))) or folders
    for folder in chosen:
        if not (folder / f"{folder.name}.ipynb").exists():
            raise CourseError(f"{folder} needs a notebook called {folder.name}.ipynb.")
    return [Private(Assignment(course, folder.name)) for folder in chosen]

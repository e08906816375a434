"""The parts of an assignment that students never see."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rlcourse import paths
from rlcourse.checks.fixtures import Fixtures
from rlcourse.course import Assignment, Course, full_name, import_path
from rlcourse.errors import CourseError
from rlcourse.storage import digest, digest_files
from rlgrader.course.rules import Rules
from rlgrader.course.source import Source
from rlgrader.edits import Convention, Mistake

PACKAGE = Path(__file__).resolve().parents[1]
PUBLIC_SEED = "public"
EQUIVALENT_FILE = "equivalent.txt"
NOT_INPUTS = ("public.npz", "hidden.npz", EQUIVALENT_FILE)
# The rlcourse packages that a solution or a driver can run, besides the assignment's own files.
SHARED_CODE = ("autodiff", "experiments", "notebooks", "checks", "training", "probes")
PRIVATE_FOLDERS = ("source", "autograder", "submitted", "dist", ".git")
SIBLING_IMPORT = re.compile(r"(?:rlcourse\.assignments\.|from \.\.)(\w+)")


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
        return [PACKAGE, *(root / name for name in PRIVATE_FOLDERS if root)]

    @cached_property
    def source(self) -> Source:
        if self.source_path is None:
            raise CourseError("This needs the source notebooks: run it in the course folder.")
        return Source.read(self.source_path)

    @cached_property
    def question_points(self) -> dict[str, float]:
        """What each written answer is worth under the course folder's rules."""
        return self.points_under(Rules.of(self.assignment.course))

    def points_under(self, rules: Rules) -> dict[str, float]:
        notebook = self.source if self.source_path else Source.read(self.assignment.release_path)
        return rules.written_points(self.assignment.name, notebook.question_points)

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
        """A digest of the assignment's inputs to its fixtures. Prose, outputs and demonstrations do not count."""
        source = self.source
        code = [cell.source for cell in source.graded_code]
        tests = [cell.source for cell in source.tests.values()]
        files = digest_files(inputs_in(self.assignment.folder, self.folder))
        parts = [code, tests, source.points, float(sum(source.question_points.values())), files, self.seed]
        return digest(json.dumps(parts))[:16]

    def code_digest(self) -> str:
        """A digest of the shared code that makes the fixtures, and of any declarations that this one imports."""
        package, folders = self.assignment.course.package, [self.assignment.folder]
        for folder in folders:  # The list grows, so indirect imports are followed too.
            code = "\n".join(path.read_text("utf-8") for path in folder.rglob("*.py"))
            folders += {folder.parent / name for name in SIBLING_IMPORT.findall(code)} - set(folders)
        copies = {(package, self.package), (paths.PACKAGE, PACKAGE)}  # Usually one and the same.
        shared, *different = {shared_code_digest(*copy) for copy in copies}
        if different:
            raise CourseError(
                f"The code in {package.parent} is not the code that is installed. In that folder, run"
                " `python -m pip install -e . -e ./autograder`."
            )
        return digest([shared, digest_files(inputs_in(*folders[1:]))])[:16]

    @cached_property
    def hidden(self) -> Fixtures:
        """The hidden fixtures. Raises a CourseError if they are stale, since grades would then be wrong."""
        hidden = Fixtures.read(self.hidden_path)
        made_from = hidden.fingerprint, self.assignment.public.fingerprint, hidden.made_by
        if self.source_path and made_from != (*[self.fingerprint()] * 2, self.code_digest()):
            raise CourseError(
                f"The fixtures of {self.assignment.name} are older than what they are made from: run `rlgrader build`."
            )
        if hidden.fingerprint != self.assignment.public.fingerprint:
            raise CourseError(
                "rlcourse and rlgrader are from different builds: install both from the same one."
            )
        return hidden


def inputs_in(*folders: Path) -> Iterator[Path]:
    """The files in these folders that a build reads. Hidden files and Python's caches are skipped."""
    for folder in folders:
        for path in folder.rglob("*"):
            skipped = any(part.startswith((".", "__pyc")) for part in path.relative_to(folder).parts)
            if not skipped and path.name not in NOT_INPUTS and path.is_file():
                yield path


def shared_code_digest(students: Path, instructors: Path) -> str:
    files = [path for name in SHARED_CODE for path in (students / name).rglob("*.py")]
    files += students.glob("assignments/*.py")
    files += [instructors / "edits.py", instructors / "building" / "fixtures.py"]
    return digest_files(path for path in files if ".ipynb_checkpoints" not in path.parts)


def source_folders(course: Course) -> list[Path]:
    if course.root is None:
        raise CourseError(
            "There is no course folder here: run this where nbgrader_config.py and source/ are."
        )
    found = sorted((course.root / "source").iterdir())
    return [path for path in found if path.is_dir() and path.name[0] not in "._"]


def sources(course: Course, names: Sequence[str] = ()) -> list[Private]:
    """The named assignments under source/, released yet or not; with no names, all of them."""
    known = [folder.name for folder in source_folders(course)]
    full_names = dict.fromkeys(full_name(name, known) for name in names or known)
    chosen = [Private(Assignment(course, name)) for name in full_names]
    for path in (one.source_path for one in chosen):
        if path and not path.exists():
            raise CourseError(f"{path.parent} needs a notebook called {path.name}.")
    return chosen

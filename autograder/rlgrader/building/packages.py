"""What is handed out, under dist/: the student kit, and a Gradescope zip for each assignment."""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.notebooks.release_record import ReleaseRecord
from rlcourse.paths import curves_folder
from rlcourse.storage import write_atomically, zipped
from rlgrader.course.private import Private
from rlgrader.course.rules import Rules

TEMPLATES = files("rlgrader.building") / "templates"
KIT_TEXTS = ("README.md", "environment.yml", "requirements.txt")
SCRIPTS = ("setup.sh", "run_autograder")


def package_paths(root: Path) -> list[Path]:
    """The kit, and then each assignment's zip."""
    zips = (root / "dist" / "gradescope" / f"{one.name}.zip" for one in Course(root).assignments())
    return [root / "dist" / "rlcourse-kit.zip", *zips]


def require_packable(course: Course) -> None:
    """Check every assignment, since the packages also hold those that this build did not touch."""
    assignments = course.assignments()
    for name in set(Rules.of(course).released or ()) - {one.name for one in assignments}:
        raise CourseError(f"{name} is released, but has not been built: run `rlgrader build {name}`.")
    for stray in sorted(set(course.releases.glob("*/*.ipynb")) - {one.release_path for one in assignments}):
        raise CourseError(f"{stray} would reach students, and may hold answers: move it out of release/.")
    for assignment in assignments:
        name, path, cells = assignment.name, assignment.release_path, assignment.release.cells
        private = Private(assignment)
        if private.source_path and not private.source_path.exists():
            raise CourseError(f"{name} has no source notebook: restore it, or delete its release too.")
        if ReleaseRecord.recorded_in(cells) not in (None, ReleaseRecord.of(cells)):
            raise CourseError(f"{path} was edited by hand: run `rlgrader build` to remake it.")
        private.hidden  # noqa: B018 - Reading it raises if the fixtures are stale.


def build_packages(root: Path) -> list[Path]:
    course = Course(root)
    kit_path, *zip_paths = package_paths(root)
    with tempfile.TemporaryDirectory() as scratch:
        student, grader = (build_wheel(project, Path(scratch)) for project in (root, root / "autograder"))
        constraints = {"constraints.txt": (root / "constraints.txt").read_bytes()}
        archives = {kit_path: kit(course, student, Path(scratch) / "released") | constraints}
        wheels = {f"wheels/{wheel.name}": wheel.read_bytes() for wheel in (student, grader)}
        for assignment, path in zip(course.assignments(), zip_paths, strict=True):
            archives[path] = otter_files(assignment, Path(scratch)) | wheels | constraints
    for path, members in archives.items():
        write_atomically(path, zipped(members, SCRIPTS))
    return list(archives)


def build_wheel(project: Path, folder: Path) -> Path:
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(folder)]
    finished = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if finished.returncode:
        raise CourseError(f"The wheel of {project} could not be built: {finished.stderr.splitlines()[-1]}")
    return max(folder.glob("*.whl"), key=lambda wheel: wheel.stat().st_mtime_ns)


def template(name: str, /, **values: str) -> bytes:
    text = (TEMPLATES / name).read_text("utf-8")
    for key, value in values.items():
        text = text.replace(f"@{key}@", value)
    return text.encode()


def kit(course: Course, wheel: Path, scratch: Path) -> dict[str, bytes]:
    """The kit's files. It has no loose notebooks, so unzipping the next kit over it overwrites no student's work."""
    rules = Rules.of(course)
    released = [one for one in course.assignments() if rules.releases(one.name)]
    if released != course.assignments():
        wheel = build_wheel(copy_of_released(course, released, scratch), scratch)
    notebooks = {one.release_path.name: one.release_path.read_bytes() for one in released}
    texts = {name: template(name, wheel=wheel.name) for name in KIT_TEXTS}
    return {**texts, wheel.name: wheel.read_bytes(), "notebooks-for-colab.zip": zipped(notebooks)}


def copy_of_released(course: Course, released: Sequence[Assignment], folder: Path) -> Path:
    """The students' project, without the notebooks, cases and reference curves of the other assignments."""
    assert course.root is not None
    curves = curves_folder(course.root)
    held_back = {path for path in (course.package / "assignments").iterdir() if path.is_dir()}
    held_back |= {*course.releases.iterdir(), *curves.glob("*")}
    held_back -= {path for one in released for path in (one.folder, one.release_path.parent)}
    held_back -= {curves / f"{shown.name}.npz" for one in released for shown in one.declaration.curves}

    def left_out(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if name == "__pycache__" or Path(parent, name) in held_back]

    for part in (course.package, course.releases, curves.parent):
        shutil.copytree(part, folder / part.name, ignore=left_out)
    for name in ("pyproject.toml", "LICENSE"):
        shutil.copy(course.root / name, folder)
    return folder


def otter_files(assignment: Assignment, scratch: Path) -> dict[str, bytes]:
    """What `otter generate` makes, with scripts that install and call our grader in the place of its own."""
    from otter.generate import main as otter_generate

    config, archive, tests = scratch / "otter_config.json", scratch / "otter.zip", scratch / "tests"
    plugin = {"rlgrader.integrations.otter_plugin.HandOver": {"assignment": assignment.name}}
    config.write_text(json.dumps({"plugins": [plugin], "print_summary": False}), "utf-8")
    write_atomically(tests / "handed_over.py", template("handed_over.py.txt"))
    otter_generate(
        tests_dir=str(tests),
        output_path=str(archive),
        config=str(config),
        no_requirements=True,
        no_environment=True,
    )
    with zipfile.ZipFile(archive) as generated:
        members = {name: generated.read(name) for name in generated.namelist()}
    # otter stops before it runs plugins if a submission has no top-level notebook or script, so it is given one.
    members["files/rlgrader_placeholder.py"] = b""
    return members | {name: template(name, assignment=assignment.name) for name in SCRIPTS}

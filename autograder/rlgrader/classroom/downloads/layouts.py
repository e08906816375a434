"""Telling what kind of download a path is."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath

from rlcourse.errors import CourseError
from rlcourse.paths import RESULTS_FOLDER
from rlgrader.classroom.downloads.attempts import blackboard_entries, brightspace_entries
from rlgrader.classroom.downloads.canvas import canvas_entries, is_certain
from rlgrader.classroom.downloads.gradescope import gradescope_entries
from rlgrader.classroom.downloads.moodle import moodle_entries
from rlgrader.classroom.downloads.nbgrader import nbgrader_entries
from rlgrader.classroom.downloads.tree import Node, Split
from rlgrader.classroom.entries import Entry, Student
from rlgrader.intake.unpacking import Part


def entries_in(path: Path, assignment: str, known_ids: Collection[str] = ()) -> list[Entry]:
    """`known_ids` come from the gradebook and earlier runs. They decide file names that can be parsed in two ways."""
    if not path.exists():
        raise CourseError(f"There is nothing at {path}: give a download, a class's folder or a notebook.")
    if entry := named_by_a_platform(path, known_ids):
        return [entry]
    if not path.is_dir() and path.suffix.lower() != ".zip":
        return [lone_file(path)]

    root = folder = Node.open(path)
    while True:
        children = folder.children()
        for entries, others in layouts(folder, assignment, known_ids):
            if entries:
                return entries + [plain_entry(node) for node in others]
        if len(children) != 1 or not children[0].is_folder:
            break
        folder = children[0]  # Zipping and unzipping often add an enclosing folder.

    if path.is_dir():
        folder = root  # In a class of one, that folder is the student.
    if not folder.children():
        raise CourseError(f"{path} is empty: it should hold one notebook, folder or zip for each student.")
    if is_one_submission(folder, assignment):
        return [Entry((Student(root.name),), root.parts())]
    return [plain_entry(node) for node in folder.children()]


def layouts(folder: Node, assignment: str, known_ids: Collection[str]) -> Iterator[Split]:
    yield gradescope_entries(folder)
    yield nbgrader_entries(folder, assignment)
    yield from layouts_of_names(folder.children(), known_ids)


def layouts_of_names(nodes: Sequence[Node], known_ids: Collection[str]) -> Iterator[Split]:
    yield moodle_entries(nodes)
    yield brightspace_entries(nodes)
    yield blackboard_entries(nodes, known_ids)
    yield canvas_entries(nodes, known_ids)


def named_by_a_platform(path: Path, known_ids: Collection[str]) -> Entry | None:
    """One student's file or folder, taken out of a download."""
    real = path.resolve()
    splits = layouts_of_names([Node(real.parent, real.name, PurePosixPath(real.name), None)], known_ids)
    entries = (entry for found, _ in splits for entry in found)
    return next((one for one in entries if one.system != "Canvas" or is_certain(one, known_ids)), None)


def one_submission(path: Path) -> tuple[Part, ...]:
    """All that is at `path`, whatever its layout."""
    return Node.open(path).parts() if path.is_dir() else lone_file(path).parts


def plain_entry(node: Node) -> Entry:
    return Entry((Student(node.name),), node.parts())


def lone_file(path: Path) -> Entry:
    """A single notebook, with the results folder beside it unless other notebooks share that folder."""
    real = path.resolve()
    parts = [Part(real.parent, real.name, path.name.encode(errors="replace").decode())]
    if (real.parent / RESULTS_FOLDER).is_dir() and list(real.parent.glob("*.ipynb")) == [real]:
        parts.append(Part(real.parent, RESULTS_FOLDER, RESULTS_FOLDER))
    return Entry((Student(path.name),), tuple(parts))


def is_one_submission(folder: Node, assignment: str) -> bool:
    """A working folder, or the zip of `rlcourse submit`: a notebook, and nothing that is another student's."""
    own = (RESULTS_FOLDER, f"{assignment}.zip")
    children = folder.children()
    notebooks = [node for node in children if ".ipynb" in node.name.lower()]
    others = [node for node in children if ".ipynb" not in node.name.lower() and node.name not in own]
    if any(node.is_folder or node.name.lower().endswith(".zip") for node in others):
        return False
    if len(notebooks) == 1:
        is_named = notebooks[0].name.startswith(assignment)
        return is_named or folder.packed is not None or bool(folder.child(RESULTS_FOLDER))
    # Running any notebook in a class's folder creates results/, so the notebooks' names must fit too.
    copy = re.compile(rf"{re.escape(assignment)}( \(\d+\)|-Copy\d+)?\.ipynb|Untitled\d*\.ipynb")
    return bool(notebooks and folder.child(RESULTS_FOLDER)) and all(copy.fullmatch(n.name) for n in notebooks)

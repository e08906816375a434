"""Finding the notebook in which a student has worked on an assignment."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rlcourse.course import Assignment
from rlcourse.errors import CourseError
from rlcourse.notebooks.front_end import colab_notebook, open_file
from rlcourse.notebooks.notebook import MAX_BYTES, Notebook
from rlcourse.scoring.submission import identify
from rlcourse.storage import read_at_most

MAX_DEPTH = 4  # Folders. It keeps the search quick when it starts in a home folder.


class NoNotebook(CourseError):
    """The folder holds no notebook of the assignment."""


def current_notebook(assignment: Assignment, namespace: Mapping[str, Any], folder: Path) -> Notebook | None:
    """The notebook that the running kernel serves, as it was last saved, if that can be found out."""
    with suppress(CourseError, OSError):
        if content := colab_notebook():
            return Notebook.parse(content, assignment.release_path.name)
        path = open_file(namespace, folder) or find_notebook(assignment, folder, depth=0)
        return Notebook.parse(read_at_most(path, MAX_BYTES), path.name)
    return None


def find_notebook(assignment: Assignment, folder: Path, depth: int = MAX_DEPTH) -> Path:
    """The nearest notebook of `assignment` in or below `folder`. Untouched ones count only if there is no other."""
    untouched: list[Path] = []
    unreadable: list[CourseError] = []
    for level in notebooks_by_depth(folder, depth):
        worked: list[Path] = []
        for path in level:
            try:
                notebook = Notebook.parse(read_at_most(path, MAX_BYTES), str(path))
            except CourseError as problem:
                unreadable += [problem] if path.name == assignment.release_path.name else []
                continue
            if identify(notebook, assignment.course) == assignment:
                (untouched if notebook.code == assignment.release.code else worked).append(path)
        # Among several copies, prefer the one that still has the release's file name.
        worked = [path for path in worked if path.name == assignment.release_path.name] or worked
        if len(worked) > 1:
            names = ", ".join(map(str, worked[:5]))
            advice = "pass one with --notebook, or go to its folder"
            raise CourseError(f"Several notebooks hold {assignment.name} ({names}): {advice}.")
        if worked:
            return worked[0]
        if unreadable:
            raise unreadable[0]
    if not untouched:
        raise NoNotebook(
            f"There is no {assignment.name} notebook in or below {folder.resolve()}:"
            " go to the folder that holds it. `rlcourse start` lays the notebooks out."
        )
    return untouched[0]


def notebooks_by_depth(folder: Path, depth: int) -> Iterator[list[Path]]:
    folders = [folder]
    for _ in range(depth + 1):
        notebooks, below = [], []
        for parent in folders:
            with suppress(OSError):
                for path in sorted(parent.glob("[!.]*")):
                    if path.is_dir() and not path.is_symlink():
                        below.append(path)
                    elif path.suffix == ".ipynb" and path.is_file():
                        notebooks.append(path)
        yield notebooks
        folders = below

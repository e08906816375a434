"""What a student hands in: a notebook, and the trained results and modules that go with it."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.experiments.run import MAX_RESULT_BYTES
from rlcourse.notebooks.front_end import colab_notebook
from rlcourse.notebooks.names import DEFINITION
from rlcourse.notebooks.notebook import MAX_BYTES, MAX_CODE, Notebook
from rlcourse.notebooks.packages import PACKAGES
from rlcourse.paths import RESULTS_FOLDER
from rlcourse.storage import read_at_most

MAX_CANDIDATES = 8  # Distinct copies of one trained result that are played.
MAX_MODULES = 100
MAX_PACKAGE_DEPTH = 4
# An import statement, or a line that can import or run a file in some other way.
IMPORTING = re.compile(r"^.*(?:import|%run|%load|sys\.path|exec\().*$(?:(?<=[(,\\])\n.*)*", re.MULTILINE)

Modules = tuple[tuple[str, bytes], ...]  # The path from the notebook's folder, and the content.


@dataclass(frozen=True)
class Submission:
    notebook: Notebook
    results: tuple[tuple[str, bytes], ...] = ()  # Files under results/: name without `.npz`, and content.
    notes: tuple[str, ...] = ()  # What intake repaired or chose.
    modules: Modules = ()
    warnings: tuple[str, ...] = ()  # Choices made by intake that a person should look at.

    @classmethod
    def from_notebook(cls, path: Path) -> "Submission":
        return cls.beside(Notebook.parse(saved_content(path), path.name), path.parent)

    @classmethod
    def beside(cls, notebook: Notebook, folder: Path) -> "Submission":
        """The notebook, with what belongs to it in its folder."""
        files = sorted(file for file in (folder / RESULTS_FOLDER).glob("*.npz") if file.is_file())
        results = tuple((file.stem, read_at_most(file, MAX_RESULT_BYTES)) for file in files)
        readers = {
            PurePosixPath(path.relative_to(folder).as_posix()): partial(read_at_most, path)
            for path in python_files(folder, imported_words(notebook.code))
        }
        return cls(notebook, results, modules=own_modules(notebook, readers))

    def copies_of(self, result: str) -> list[bytes]:
        """The distinct copies of a trained result, in files and in the notebook's outputs."""
        copies = (content for name, content in (*self.results, *self.notebook.embedded) if name == result)
        return list(dict.fromkeys(copies))[:MAX_CANDIDATES]


def saved_content(path: Path) -> bytes:
    """The file or, on Colab, where there is none, the open notebook."""
    content = read_at_most(path, MAX_BYTES) if path.is_file() else colab_notebook()
    if content is None:
        raise CourseError(f"There is no notebook at {path}: give the path of a saved .ipynb file.")
    return content


def python_files(folder: Path, packages: set[str]) -> Iterator[Path]:
    """The .py files in the folder, and in any subfolders that are named in `packages`."""
    yield from (path for path in sorted(folder.glob("*.py")) if path.is_file())
    for package in sorted(packages):
        with suppress(OSError):
            for depth in range(MAX_PACKAGE_DEPTH if (folder / package).is_dir() else 0):
                yield from sorted(filter(Path.is_file, (folder / package).glob(f"{'*/' * depth}*.py")))


def imported_words(sources: Iterable[str]) -> set[str]:
    """The words on lines that import something, except installed packages, which a student's file cannot shadow."""
    lines = (line for source in sources for line in IMPORTING.findall(source))
    words = {word for line in lines for word in re.findall(r"\w+", line)}
    return words.difference(PACKAGES, sys.stdlib_module_names)


def own_modules(notebook: Notebook, files: Mapping[PurePosixPath, Callable[[int], bytes]]) -> Modules:
    """The .py files that the notebook seems to import, directly or not. `files` maps each path to its reader.

    A file that is too large or is not text is left out, since the notebook may not need it. Importing it fails.
    """
    words, left, modules, room = imported_words(notebook.code), list(files), dict[str, bytes](), MAX_CODE
    while path := next((path for path in left if path.parts[0].removesuffix(".py") in words), None):
        left.remove(path)
        content = files[path](room)
        if len(content) <= room and len(modules) < MAX_MODULES:
            with suppress(SyntaxError, ValueError, LookupError):
                words |= imported_words([decode_source(content)])
                modules[str(path)] = content
                room -= len(content)
    return tuple(sorted(modules.items()))


def defined_names(notebook: Notebook) -> set[str]:
    return {name for source in notebook.code for name in DEFINITION.findall(source) if name != "__init__"}


def identify(notebook: Notebook, course: Course) -> Assignment | None:
    """The assignment whose definitions the notebook shares the most of. Names and metadata are often lost."""
    names = defined_names(notebook)

    def likeness(assignment: Assignment) -> float:
        released = defined_names(assignment.release)
        return len(names & released) / max(len(released), 1)

    best = max(course.assignments(), key=likeness, default=None)
    return best if best and likeness(best) > 0 else None

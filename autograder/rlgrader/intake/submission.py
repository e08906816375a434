"""Finding the notebook and the trained results in whatever a student handed in."""

import re
from collections import Counter
from collections.abc import Callable
from heapq import nlargest
from pathlib import PurePosixPath
from typing import NamedTuple

from rlcourse.course import Assignment
from rlcourse.errors import CourseError
from rlcourse.experiments.run import MAX_RESULT_BYTES
from rlcourse.notebooks.notebook import MAX_BYTES, Notebook
from rlcourse.scoring.submission import Submission, identify, own_modules
from rlgrader.intake.unpacking import File, HandedIn, files_in

MAX_NOTEBOOKS = 20
NOTEBOOK_NAME = re.compile(r"\.ipynb(\.json|\.txt)?$|\.json$", re.IGNORECASE)
STUB = re.compile(r"^[ \t]*raise NotImplementedError", re.MULTILINE)
# Browsers and Canvas number a file that is downloaded or uploaded again. Jupyter's copies end in "-Copy1".
NUMBERED = r"( ?\(\d+\)|-\d+)?"


class Rank(NamedTuple):
    """Of several notebooks, the one that is greatest in this order is graded."""

    is_this_assignment: bool
    answers: int
    has_own_name: bool
    modified: float
    order: list[tuple[int, str]]


def take_in(entry: HandedIn, assignment: Assignment) -> Submission:
    """Raises a CourseError that says what to resend, if there is nothing to grade."""
    with files_in(entry) as files:
        notebooks, problems = {}, []
        for file in notebook_files(files, f"{assignment.name}.ipynb"):
            content = file.read(MAX_BYTES)
            try:
                notebooks[file] = Notebook.parse(content, str(file.path))
            except CourseError as problem:
                problems.append(str(problem))
        if not notebooks:
            raise CourseError(problems[0])

        ranks = {file: rank_of(file, notebook, assignment) for file, notebook in notebooks.items()}
        chosen, *others = sorted(ranks, key=ranks.__getitem__, reverse=True)
        notes = [f"Passed over: {problem}" for problem in problems]
        if others:
            reason = why_first(ranks[chosen], ranks[others[0]])
            notes.append(f"Of {len(notebooks)} notebooks, {chosen.path} was graded: {reason}.")
        elif chosen.path.name != f"{assignment.name}.ipynb":
            notes.append(f"Graded {chosen.path}.")
        warnings = [
            f"{file.path} may be the one that was meant: its code differs from that of {chosen.path}, which was graded."
            for file in others
            if is_rival(ranks[file], ranks[chosen]) and notebooks[file].code != notebooks[chosen].code
        ]
        modules = own_modules(notebooks[chosen], python_files_beside(chosen, files))
        results = trained_results(files, assignment)
        return Submission(notebooks[chosen], results, tuple(notes), modules, tuple(warnings[:1]))


def notebook_files(files: list[File], expected: str) -> list[File]:
    found = [file for file in files if NOTEBOOK_NAME.search(file.path.name)]
    found = [file for file in found if ".ipynb" in file.path.name.lower()] or found
    if not found:
        names = ", ".join(file.path.name for file in files[:5]) or "nothing"
        raise CourseError(
            f"There is no notebook, only {names}: hand in {expected}, or the zip from `rlcourse submit`."
        )
    if len(found) > MAX_NOTEBOOKS:
        raise CourseError(f"There are more than {MAX_NOTEBOOKS} notebooks: hand in only {expected}.")
    return found


def rank_of(file: File, notebook: Notebook, assignment: Assignment) -> Rank:
    own_name = re.fullmatch(rf"{re.escape(assignment.name)}{NUMBERED}\.ipynb", file.path.name, re.IGNORECASE)
    is_this_assignment = identify(notebook, assignment.course) == assignment
    return Rank(is_this_assignment, answers_written(notebook, assignment), bool(own_name), *recency(file))


def why_first(first: Rank, second: Rank) -> str:
    if (first.is_this_assignment, first.answers) > (second.is_this_assignment, second.answers):
        return "it is the most complete"
    return "it has the assignment's name" if first.has_own_name > second.has_own_name else "it is the latest"


def is_rival(other: Rank, chosen: Rank) -> bool:
    """Whether the student may have meant `other`: it has the right name, or is as complete and as recent."""
    if other.answers < chosen.answers:
        return other.is_this_assignment and other.answers > 0 and other.has_own_name > chosen.has_own_name
    return other.is_this_assignment and other.modified >= chosen.modified


def answers_written(notebook: Notebook, assignment: Assignment) -> int:
    """How many of the functions that students must write are there without the stub's `raise`."""
    wanted = Counter(name.rpartition(".")[2] for name in assignment.declaration.definitions)
    bodies = (body for source in notebook.code for body in re.split(r"\bdef ", source)[1:])
    written = Counter(body.partition("(")[0] for body in bodies if not STUB.search(body))
    return (wanted & written).total()


def python_files_beside(notebook: File, files: list[File]) -> dict[PurePosixPath, Callable[[int], bytes]]:
    """Readers by path from the notebook's folder. `utils (2).py` counts as `utils.py`, and the latest copy wins."""
    folder = notebook.path.parent
    beside = (file for file in files if file.path.suffix == ".py" and file.path.is_relative_to(folder))
    return {
        file.path.relative_to(folder).with_stem(re.sub(rf"{NUMBERED}$", "", file.path.stem) or "_"): file.read
        for file in sorted(beside, key=recency)
    }


def recency(file: File) -> tuple[float, list[tuple[int, str]]]:
    """A sort key: by time, and then in the order `hw.ipynb`, `hw (2).ipynb`, `hw (10).ipynb`."""
    numbers = [(int(digits[:18]), "") for digits in re.findall(r"[0-9]+", str(file.path))]
    return file.modified, [*numbers, (-1, str(file.path))]


def trained_results(files: list[File], assignment: Assignment) -> tuple[tuple[str, bytes], ...]:
    """Result files wherever they ended up, even if renamed as `lander (1).npz`. Earlier runs do not count."""
    results = []
    for result in assignment.declaration.results:
        pattern = re.compile(rf"{re.escape(result.file)}{NUMBERED}\.npz")
        copies = (file for file in files if pattern.fullmatch(file.path.name))
        results += [(result.file, file.read(MAX_RESULT_BYTES)) for file in nlargest(3, copies, key=recency)]
    return tuple(results)

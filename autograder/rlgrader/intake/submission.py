"""BestAttempt the notebook and the trained results in whatever a student handed in."""

import re
from collections import Counter
from collections.abc import Callable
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
NUMBERED = r"( ?\(\d+\)|-\d+)?"


class Rank(NamedTuple):
    """Of several notebooks, the one that is greatest in this order is graded."""

    is_ours: bool
    answers: int
    has_own_name: bool
    modified: float
    order: list[tuple[int, str]]


def take_in(entry: HandedIn, assignment: Assignment) -> Submission:
    """Raises a CourseError that says what to resend, if there is nothing to grade."""
    with files_in(entry) as files:
        candidates = [file for file in files if NOTEBOOK_NAME.search(file.path.name)]
        candidates = [file for file in candidates if ".ipynb" in file.path.name.lower()] or candidates
        if not candidates:
            found = ", ".join(file.path.name for file in files[:5]) or "nothing"
            raise CourseError(
                f"There is no notebook, only {found}: hand in {assignment.name}.ipynb, or the zip from"
                " `rlcourse submit`."
            )
        if len(candidates) > MAX_NOTEBOOKS:
            raise CourseError(
                f"There are more than {MAX_NOTEBOOKS} notebooks: hand in only {assignment.name}.ipynb."
            )

        notebooks, problems = {}, []
        for file in candidates:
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
        return Submission(
            notebooks[chosen], trained_results(files, assignment), tuple(notes), modules, tuple(warnings[:1])
        )


def rank_of(file: File, notebook: Notebook, assignment: Assignment) -> Rank:
    # Browsers and Canvas number a file that is downloaded or uploaded again. Jupyter's copies end in "-Copy1".
    own_name = re.fullmatch(rf"{re.escape(assignment.name)}{NUMBERED}\.ipynb", file.path.name, re.IGNORECASE)
    is_ours = identify(notebook, assignment.course) == assignment
    return Rank(
        is_ours,
        answers_written(notebook, assignment),
        bool(own_name),
        file.modified,
        natural_order(file.path),
    )


def why_first(first: Rank, second: Rank) -> str:
    if (first.is_ours, first.answers) > (second.is_ours, second.answers):
        return "it is the most complete"
    return "it has the assignment's name" if first.has_own_name > second.has_own_name else "it is the latest"


def is_rival(other: Rank, chosen: Rank) -> bool:
    """Whether the signs of which notebook the student meant disagree, or are missing."""
    if other.answers < chosen.answers:
        return other.is_ours and other.answers > 0 and other.has_own_name > chosen.has_own_name
    return other.is_ours and other.modified >= chosen.modified


def answers_written(notebook: Notebook, assignment: Assignment) -> int:
    """How many of the functions that students must write are there without the stub's `raise`."""
    wanted = Counter(name.rpartition(".")[2] for name in assignment.declaration.definitions)
    bodies = (body for source in notebook.code for body in re.split(r"\bdef ", source)[1:])
    written = (
        body for body in bodies if not re.search(r"^[ \t]*raise NotImplementedError", body, re.MULTILINE)
    )
    return (wanted & Counter(body.partition("(")[0] for body in written)).total()


def python_files_beside(notebook: File, files: list[File]) -> dict[PurePosixPath, Callable[[int], bytes]]:
    """By the path from the notebook's folder, without the number of a repeated upload. The latest wins."""
    folder = notebook.path.parent
    beside = (file for file in files if file.path.suffix == ".py" and file.path.is_relative_to(folder))
    return {
        file.path.relative_to(folder).with_stem(re.sub(rf"{NUMBERED}$", "", file.path.stem) or "_"): file.read
        for file in sorted(beside, key=lambda file: (file.modified, natural_order(file.path)))
    }


def natural_order(path: PurePosixPath) -> list[tuple[int, str]]:
    """`hw.ipynb`, `hw (2).ipynb`, `hw (10).ipynb`."""
    return [(int(digits[:18]), "") for digits in re.findall(r"[0-9]+", str(path))] + [(-1, str(path))]


def trained_results(files: list[File], assignment: Assignment) -> tuple[tuple[str, bytes], ...]:
    """Result files wherever they ended up, even if renamed as `lander (1).npz`. Earlier runs do not count."""
    results = []
    for result in assignment.declaration.results:
        pattern = re.compile(rf"{re.escape(result.file)}{NUMBERED}\.npz")
        copies = [file for file in files if pattern.fullmatch(file.path.name)]
        copies.sort(key=lambda file: (file.modified, natural_order(file.path)), reverse=True)
        results += [(result.file, file.read(MAX_RESULT_BYTES)) for file in copies[:3]]
    return tuple(results)

"""Checking a saved notebook, and packing it to hand in."""

import io
import textwrap
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rlcourse.checks.verdict import listed
from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.files import unused_path, write_atomically
from rlcourse.notebooks import front_end
from rlcourse.notebooks.notebook import MAX_BYTES, Notebook
from rlcourse.scoring.finding import current_notebook
from rlcourse.scoring.scorer import Mark, Scorer, public_marks
from rlcourse.scoring.submission import Submission, identify, read_at_most
from rlcourse.training.results import RESULTS_FOLDER
from rlcourse.updating.origin import advice, is_from_another


def check(notebook: str | Path) -> bool:
    """Run the saved file as the grader will, print its score on the public cases, and say if it is full."""
    return print_score(*read(Path(notebook))[:2], str(notebook))


def submit(notebook: str | Path) -> Path:
    """Check the saved notebook, then pack it into a zip beside it, with its trained results and your modules."""
    path = Path(notebook)
    assignment, submission, saved = read(path)
    print_score(assignment, submission, str(notebook))
    wanted = {result.file for result in assignment.declaration.results}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{assignment.name}.ipynb", saved)
        for name, result in submission.results:
            if name in wanted:
                archive.writestr(f"{RESULTS_FOLDER}/{name}.npz", result)
        for name, module in submission.modules:
            archive.writestr(name, module)

    # The name to hand in stays the same; whatever had it before may be the only copy of something.
    target = path.with_name(f"{assignment.name}.zip")
    if target.exists():
        earlier = unused_path(path.parent / RESULTS_FOLDER / "history" / target.name)
        earlier.parent.mkdir(parents=True, exist_ok=True)
        target.rename(earlier)
    write_atomically(target, content.getvalue())
    print(f"\nHand in {target}" + ". Download it from the Files pane, on the left." * front_end.on_colab())
    return target


def read(path: Path) -> tuple[Assignment, Submission, bytes]:
    content = read_at_most(path, MAX_BYTES) if path.is_file() else front_end.colab_notebook()
    if content is None:
        raise CourseError(f"There is no notebook at {path}: give the path of a saved .ipynb file.")
    submission = Submission.beside(Notebook.parse(content, path.name), path.parent)
    assignment = identify(submission.notebook, Course.find())
    if assignment is None:
        raise CourseError(
            f"{path.name} holds no exercise of this course: is it the right notebook, and saved?"
        )
    return assignment, submission, content


def print_score(assignment: Assignment, submission: Submission, path: str) -> bool:
    marks = public_marks(assignment, submission)
    print(report(assignment, marks))
    if is_from_another(assignment.release.cells, submission.notebook.cells):
        print(advice(path))
    return all(mark.verdict.passed for mark in marks)


def last_cell_report(kernel: Scorer, namespace: Mapping[str, Any], folder: Path) -> str:
    """The score of the notebook that a kernel serves, and what to do next."""
    assignment = kernel.assignment
    saved = current_notebook(assignment, namespace, folder)
    notebook = saved or front_end.history(namespace, assignment.release_path.name)
    # The calling cell's output has just been given the kernel's agents, so the next save will hold them.
    agents = tuple(
        (one.file, copy) for one in assignment.declaration.results for copy in kernel.copies_of(one.file)
    )
    submission = replace(Submission.beside(notebook, folder), results=agents)
    marks = public_marks(assignment, submission)

    lines = [report(assignment, marks)]
    if not saved:
        lines.append(
            "There is no notebook file here, so that is the score of the cells that you have run, in that order."
        )
    failing = [mark.name for mark in marks if not mark.verdict.passed and mark.name in assignment.public.keys]
    if behind := [name for name in failing if kernel.own_verdict(name).passed]:
        lines.append(
            f"These pass in the running kernel, and not for the grader: {listed(behind)}. Save the notebook and"
            " run this cell again. If that changes nothing, they rely on a cell that is gone, or on a file that"
            " is not Python code: restart the kernel and run all cells to see."
        )
    if submission.modules:
        files = ", ".join(name for name, _ in submission.modules)
        lines.append(
            f'Save the notebook, run `rlcourse.submit("{notebook.name}")` and hand in its zip, which has {files} too.'
        )
    else:
        how = (
            "Download the notebook (File > Download > Download .ipynb)"
            if front_end.on_colab()
            else "Save the notebook"
        )
        lines.append(
            f"{how}, and hand in {notebook.name}."
            + " Keep its outputs: they hold your agents." * bool(agents)
        )
    return "\n".join(lines)


def report(assignment: Assignment, marks: list[Mark]) -> str:
    width = max(len(mark.name) for mark in marks)
    lines = []
    for mark in marks:
        headline, _, rest = mark.verdict.message.partition("\n")
        lines.append(f"{mark.name:<{width}}  {mark.score:>3g} / {mark.max_score:<3g} {headline}")
        lines += [textwrap.indent(rest, "    ")] if rest else []
    score, maximum = sum(mark.score for mark in marks), sum(mark.max_score for mark in marks)
    lines.append(f"\n{assignment.name}: {score:g} / {maximum:g} on the public cases.")

    if any(mark.verdict.relies_on and mark.verdict.status == "failed" for mark in marks):
        lines.append(
            "The grader tries later exercises again with earlier ones put right, so it may give more."
        )
    if assignment.public.manual_points:
        lines.append(
            f"Written answers, marked by a person, are worth {assignment.public.manual_points:g} more."
        )
    return "\n".join(lines)

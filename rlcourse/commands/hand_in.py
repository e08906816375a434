"""Checking a saved notebook, and packing it to hand in."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rlcourse.checks.verdict import listed
from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.notebooks import front_end
from rlcourse.notebooks.notebook import Notebook
from rlcourse.notebooks.release_record import advice, is_from_another
from rlcourse.paths import RESULTS_FOLDER
from rlcourse.scoring.notebook_search import current_notebook
from rlcourse.scoring.scorer import Score, Scorer, public_scores
from rlcourse.scoring.submission import Submission, identify, saved_content
from rlcourse.storage import unused_path, write_atomically, zipped


def check(notebook: str | Path) -> bool:
    """Run the saved file as the grader will, print its score on the public cases, and say if it is full."""
    return print_score(*read(Path(notebook))[:2], str(notebook))


def submit(notebook: str | Path) -> Path:
    """Check the saved notebook, then pack it into a zip beside it, with its trained results and your modules."""
    path = Path(notebook)
    assignment, submission, saved = read(path)
    print_score(assignment, submission, str(notebook))
    wanted = {result.file for result in assignment.declaration.results}
    results = {
        f"{RESULTS_FOLDER}/{name}.npz": result for name, result in submission.results if name in wanted
    }
    content = zipped({f"{assignment.name}.ipynb": saved, **results, **dict(submission.modules)}, now=True)

    # The name to hand in stays the same; whatever had it before may be the only copy of something.
    target = path.with_name(f"{assignment.name}.zip")
    if target.exists():
        earlier = unused_path(path.parent / RESULTS_FOLDER / "history" / target.name)
        earlier.parent.mkdir(parents=True, exist_ok=True)
        target.rename(earlier)
    write_atomically(target, content)
    print(f"\nHand in {target}" + ". Download it from the Files pane, on the left." * front_end.on_colab())
    return target


def read(path: Path) -> tuple[Assignment, Submission, bytes]:
    content = saved_content(path)
    submission = Submission.beside(Notebook.parse(content, path.name), path.parent)
    assignment = identify(submission.notebook, Course.find())
    if assignment is None:
        raise CourseError(
            f"{path.name} holds no exercise of this course: is it the right notebook, and saved?"
        )
    return assignment, submission, content


def print_score(assignment: Assignment, submission: Submission, path: str) -> bool:
    scores = public_scores(assignment, submission)
    print(report(assignment, scores))
    if is_from_another(assignment.release.cells, submission.notebook.cells):
        print(advice(path))
    return all(scored.verdict.passed for scored in scores)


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
    scores = public_scores(assignment, submission)

    lines = [report(assignment, scores)]
    if not saved:
        lines.append(
            "There is no notebook file here, so that is the score of the cells that you have run, in that order."
        )
    failing = [
        scored.name
        for scored in scores
        if not scored.verdict.passed and scored.name in assignment.public.keys
    ]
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


def report(assignment: Assignment, scores: list[Score]) -> str:
    width = max(len(scored.name) for scored in scores)
    lines = []
    for scored in scores:
        headline, _, rest = scored.verdict.message.partition("\n")
        lines.append(f"{scored.name:<{width}}  {scored.score:>3g} / {scored.max_score:<3g} {headline}")
        lines += [textwrap.indent(rest, "    ")] if rest else []
    score, maximum = sum(scored.score for scored in scores), sum(scored.max_score for scored in scores)
    lines.append(f"\n{assignment.name}: {score:g} / {maximum:g} on the public cases.")

    if any(scored.verdict.relies_on and scored.verdict.status == "failed" for scored in scores):
        lines.append(
            "The grader tries later exercises again with earlier ones put right, so it may give more."
        )
    if assignment.public.manual_points:
        lines.append(
            f"Written answers, marked by a person, are worth {assignment.public.manual_points:g} more."
        )
    return "\n".join(lines)

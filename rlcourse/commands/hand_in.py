"""Reporting the scores of saved notebooks, and packing one to hand in."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rlcourse.checks.verdict import listed
from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.notebooks import front_end
from rlcourse.notebooks.notebook import Notebook
from rlcourse.notebooks.release_record import advice, is_current
from rlcourse.paths import RESULTS_FOLDER
from rlcourse.scoring.notebook_search import NoNotebook, current_notebook, find_notebook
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
    results = {f"{RESULTS_FOLDER}/{name}.npz": run for name, run in submission.results if name in wanted}
    content = zipped({f"{assignment.name}.ipynb": saved, **results, **dict(submission.modules)}, now=True)

    # The zip always has the same name. An earlier one is archived, since it may hold the only copy of some work.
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
        question = "is it the right notebook, and saved?"
        raise CourseError(f"{path.name} holds no exercise of this course: {question}")
    return assignment, submission, content


def print_score(assignment: Assignment, submission: Submission, path: str) -> bool:
    scores = public_scores(assignment, submission)
    print(report(assignment, scores))
    if not is_current(assignment.release.cells, submission.notebook.cells):
        print(advice(path))
    return all(one.verdict.passed for one in scores)


def last_cell_report(kernel: Scorer, namespace: Mapping[str, Any], folder: Path) -> str:
    """The score of the notebook that a kernel serves, and what to do next."""
    assignment = kernel.assignment
    saved = current_notebook(assignment, namespace, folder)
    notebook = saved or front_end.history(namespace, assignment.release_path.name)
    # The calling cell's output has just been given the kernel's agents, so the next save will hold them.
    files = [result.file for result in assignment.declaration.results]
    agents = tuple((file, copy) for file in files for copy in kernel.copies_of(file))
    submission = replace(Submission.beside(notebook, folder), results=agents)
    scores = public_scores(assignment, submission)

    lines = [report(assignment, scores)]
    if not saved:
        lines.append(
            "There is no notebook file here, so that is the score of the cells that you have run, in that order."
        )
    failing = [one.name for one in scores if not one.verdict.passed and one.name in assignment.public.keys]
    if behind := [name for name in failing if kernel.own_verdict(name).passed]:
        lines.append(
            f"These pass in the running kernel, and not for the grader: {listed(behind)}. Save the notebook and"
            " run this cell again. If that changes nothing, they rely on a cell that is gone, or on a file that"
            " is not Python code: restart the kernel and run all cells to see."
        )
    return "\n".join([*lines, how_to_hand_in(submission)])


def how_to_hand_in(submission: Submission) -> str:
    name = submission.notebook.name
    if files := ", ".join(path for path, _ in submission.modules):
        command = f'rlcourse.submit("{name}")'
        return f"Save the notebook, run `{command}` and hand in its zip, which has {files} too."
    download = "Download the notebook (File > Download > Download .ipynb)"
    keep = " Keep its outputs: they hold your agents." if submission.results else ""
    return f"{download if front_end.on_colab() else 'Save the notebook'}, and hand in {name}.{keep}"


def report(assignment: Assignment, scores: list[Score]) -> str:
    width = max(len(one.name) for one in scores)
    lines = []
    for one in scores:
        headline, _, rest = one.verdict.message.partition("\n")
        lines.append(f"{one.name:<{width}}  {one.score:>3g} / {one.max_score:<3g} {headline}")
        lines += [textwrap.indent(rest, "    ")] if rest else []
    score, maximum = sum(one.score for one in scores), sum(one.max_score for one in scores)
    lines.append(f"\n{assignment.name}: {score:g} / {maximum:g} on the public cases.")

    if any(one.verdict.relies_on and one.verdict.status == "failed" for one in scores):
        lines.append(
            "The grader tries later exercises again with earlier ones put right, so it may give more."
        )
    if marks := assignment.public.manual_points:
        lines.append(f"Written answers, marked by a person, are worth {marks:g} more.")
    return "\n".join(lines)


def overview(course: Course, folder: Path) -> Iterator[str]:
    """A line for each assignment, about its notebook in or below `folder`."""
    from joblib import Parallel, delayed

    assignments = course.assignments()
    width = max(len(assignment.name) for assignment in assignments)
    # Threads suffice: each notebook's code runs in a process of its own.
    pool = Parallel(-1, prefer="threads", return_as="generator")
    lines = pool(delayed(progress)(assignment, folder) for assignment in assignments)
    for assignment, text in zip(assignments, lines, strict=True):
        yield f"{assignment.name:<{width}}  {text}"


def progress(assignment: Assignment, folder: Path) -> str:
    try:
        path = find_notebook(assignment, folder)
        submission = Submission.from_notebook(path)
    except NoNotebook:
        return "no notebook here: `rlcourse start` lays it out"
    except CourseError as problem:
        return str(problem)
    if submission.notebook.code == assignment.release.code:
        return "not started"
    scores = public_scores(assignment, submission)
    score, maximum = sum(one.score for one in scores), sum(one.max_score for one in scores)
    waiting = (f"next: {one.name}" for one in scores if not one.verdict.passed)
    return f"{score:>3g} / {maximum:g}  {next(waiting, 'done'):<28}  {path}"

"""What a run prints when it is done."""

import textwrap
from collections.abc import Iterator

from rlgrader.classroom.decisions import EXTENSIONS
from rlgrader.classroom.entries import printable
from rlgrader.classroom.final import Result
from rlgrader.classroom.gradebooks.update import GradebookUpdate
from rlgrader.classroom.outputs import FEEDBACK, GRADEBOOK, REPORT, SUGGESTED_IDS, TABLE
from rlgrader.classroom.publishing import Published
from rlgrader.classroom.store import GRADES
from rlgrader.classroom.tables import shown
from rlgrader.grading.grade import waiting_note


def student_lines(results: list[Result]) -> Iterator[str]:
    """A line for each student: the final grade or, until there is one, the automatic score in brackets."""
    width = min(max(len(result.student.name) for result in results), 36)
    for result in results:
        record, final = result.record, result.final
        so_far = f"({shown(record.score or 0)})" if record.status == "graded" else "-"
        score = so_far if final.score is None else shown(final.score)
        yield f"{result.student.name:<{width}}  {score:>5} / {shown(final.max_score)}  {remarks(result)}".rstrip()
    if len(results) == 1 and results[0].record.status == "graded":
        for one in results[0].record.exercises:
            if one.notice.status != "passed":
                lines = f"{one.name}: {one.notice.message}".splitlines()
                yield textwrap.indent("\n".join(map(printable, lines)), "  ")
    yield ""


def remarks(result: Result) -> str:
    record, final = result.record, result.final
    found = ["Late."] * bool(final.lateness.late) + [*record.concerns]
    found += [f"{one.name}: {one.mistake}." for one in record.exercises if one.mistake]
    unfinished = [one.name for one in record.exercises if one.notice.status == "unfinished"]
    if unfinished and record.score:
        found.append(f"Unfinished: {', '.join(unfinished)}.")
    return printable(" ".join(found))


def summary(published: Published) -> Iterator[str]:
    results, out = published.results, published.out
    final = sum(result.final.score is not None for result in results)
    yield f"{published.assignment}: {final} of {len(results)} grades are final."
    if published.reused:
        yield f"Submissions that were graded before, and whose grades still hold: {published.reused}."
    if published.outdated:
        yield f"Passed over, since later work of theirs is graded here: {'; '.join(published.outdated)}."
        yield "  To go back to this work, pass --fresh, or --student for one of them."
    waiting = [one.final for one in results if one.record.status == "graded" and one.final.score is None]
    if unmarked := [one.unmarked for one in waiting if one.unmarked]:
        yield f"{waiting_note(max(unmarked))} For {len(unmarked)} students, run `rlgrader mark {out} --marker NAME`."
    if problems := [(result.student.name, one) for result in results for one in result.final.problems]:
        yield "To settle:"
        yield from (printable(f"  {name}: {problem}") for name, problem in problems)
    if published.untimed:
        yield f"Nothing says when {published.untimed} students handed in. If any was late, enter it in {EXTENSIONS}."
    if published.strays:
        yield f"Rows that name nobody who has handed in: {'; '.join(published.strays)}."
    if published.changes:
        yield "Changed since the last run:"
        for change in published.changes:
            where = f" ({', '.join(change.exercises)})" if change.exercises else ""
            yield f"  {change.student}: {change.before} -> {change.after}{where}"
    if published.history:
        yield f"The files that this run replaced are in {published.history}."
    if update := published.update:
        yield from about_gradebook(update)
        if update.suggested_ids:
            yield f"  To pair ids up, check {out / SUGGESTED_IDS}, save it under another name, and pass that as --ids."
        yield f"Gradebook: {out / GRADEBOOK}"
    elif published.history and (published.history / GRADEBOOK).exists():
        yield f"{GRADEBOOK} is out of date, and is among them. For a new one, pass a new export as --gradebook."
    yield f"Grades:    {out / GRADES} and {TABLE}"
    yield f"Feedback:  {out / FEEDBACK}"
    yield f"Report:    {out / REPORT}"


def about_gradebook(update: GradebookUpdate) -> Iterator[str]:
    scale = f", scaled to its {shown(update.scaled_to)} points" if update.scaled_to else ""
    there = f" {update.unchanged} more are there already." if update.unchanged else ""
    yield printable(f"Filled in {update.filled} marks under {update.column!r}{scale}.{there}")
    for title, names in update.exceptions.items():
        yield f"  {title}: {'; '.join(names)}"

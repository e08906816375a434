"""Grading a class, from the download to the last file written."""

import sys
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from rlcourse.course import Assignment
from rlcourse.errors import CourseError
from rlcourse.scoring.process import launch_unconfined
from rlgrader.classroom.downloads import entries_in
from rlgrader.classroom.entries import Entry, with_unique_names
from rlgrader.classroom.gradebook import Filling, Gradebook
from rlgrader.classroom.groups import in_groups
from rlgrader.classroom.marking import fault, open_marker
from rlgrader.classroom.outputs import CACHE, FEEDBACK, REPORT, Change, Outputs
from rlgrader.classroom.records import Cache, Result, write_grade
from rlgrader.classroom.report import report_page
from rlgrader.classroom.similarity import leads_among
from rlgrader.classroom.workers import in_parallel
from rlgrader.grader import Grader
from rlgrader.private import Private


@dataclass(frozen=True)
class Options:
    gradebook: Path | None = None
    column: str | None = None
    overwrite: bool = False
    groups: Path | None = None
    due: datetime | None = None
    jobs: int | None = None
    trusted: bool = False


@dataclass(frozen=True)
class Finished:
    out: Path
    results: list[Result]
    reused: int  # Submissions whose grade was known already.
    changes: list[Change]
    filling: Filling | None
    history: Path | None


def grade_class(assignment: Assignment, path: Path, out: Path, options: Options) -> Finished:
    # Whatever can be refused is refused before the first submission is graded.
    private = Private(assignment)
    private.hidden  # noqa: B018
    gradebook = (
        Gradebook.read(options.gradebook, assignment.name, options.column) if options.gradebook else None
    )
    entries = class_entries(assignment, path, gradebook, options)
    outputs = Outputs.open(out, assignment.name, path, options.gradebook)

    cache = Cache.open(out / CACHE, private)
    known = set(cache.folder.glob("*.json"))
    marker = partial(open_marker, assignment.course, assignment.name, cache, [path, out], options.trusted)
    grades, traits, reused = {}, {}, 0
    interval = 0.2 if sys.stderr.isatty() else 10  # A log keeps every update.
    with closing(in_parallel(marker, entries, options.jobs or cpu_count())) as done:
        for entry, marked in tqdm(done, "Grading", len(entries), unit=" submissions", mininterval=interval):
            if marked is None:
                grader = Grader(assignment, private, launch_unconfined)  # It is given nothing to run.
                marked = fault(grader, entry, "The process that was grading this submission died.")
            if marked.place:
                write_grade(marked.place, marked.grade)
            for name, page in marked.pages.items():
                outputs.write_page(f"{FEEDBACK}/{name}", page)
            grades[entry.name], traits[entry.name] = marked.grade, marked.traits
            reused += marked.place in known

    results = [Result(student, entry, grades[entry.name]) for entry in entries for student in entry.students]
    leads = leads_among({entry.name: own for entry in entries if (own := traits[entry.name])})
    changes = outputs.changes(results)
    filling = gradebook.fill(results, outputs.earlier_scores(), options.overwrite) if gradebook else None
    outputs.remove_pages_but({result.student.page for result in results})
    outputs.write_page(REPORT, report_page(assignment, results, leads, changes, filling))
    history = outputs.write_grades(results, filling.content if filling else None)
    return Finished(out, results, reused, changes, filling, history)


def class_entries(
    assignment: Assignment, path: Path, gradebook: Gradebook | None, options: Options
) -> list[Entry]:
    entries = entries_in(path, assignment.name, gradebook.rows if gradebook else ())
    if gradebook:
        entries = [gradebook.with_worksheet_facts(entry) for entry in entries]
    if options.groups:
        entries = in_groups(entries, options.groups)
    if options.due and not any(entry.submitted_at for entry in entries):
        raise CourseError(f"{path} does not say when anything was handed in, so leave out --due.")
    return with_unique_names(entry.due_by(options.due) for entry in entries)

"""Grading a download into an assignment's folder, beside whatever earlier runs left there."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from rlcourse.course import Assignment
from rlcourse.errors import CourseError
from rlcourse.scoring.process import launch_unconfined
from rlgrader.classroom.downloads.layouts import entries_in
from rlgrader.classroom.entries import Entry, with_unique_names
from rlgrader.classroom.grade_entry import fault, open_entry_grader
from rlgrader.classroom.gradebooks.gradebook import Gradebook
from rlgrader.classroom.gradebooks.moodle import with_worksheet_facts
from rlgrader.classroom.groups import in_earlier_groups, in_groups
from rlgrader.classroom.merging import entry_of, is_superseded, refuse_renumbering, with_earlier_times
from rlgrader.classroom.outputs import CACHE, Outputs
from rlgrader.classroom.process_pool import in_parallel
from rlgrader.classroom.publishing import GradebookOptions, Published, publish
from rlgrader.classroom.records import Record
from rlgrader.classroom.similarity import leads_among
from rlgrader.classroom.similarity_features import Originals
from rlgrader.classroom.store import Class, Store
from rlgrader.course.private import Private
from rlgrader.course.rules import FILE, Rules
from rlgrader.grading.cache import Cache, write_grade
from rlgrader.grading.grader import Grader

DATABASE = "gradebook.db"


@dataclass(frozen=True)
class Options(GradebookOptions):
    groups: Path | None = None
    student: str | None = None
    fresh: bool = False
    due: datetime | None = None
    jobs: int | None = None
    trusted: bool = False


def grade_class(assignment: Assignment, path: Path, out: Path, options: Options) -> Published:
    # Check the options before grading starts. The tables are checked later, once the scores are safely stored.
    private, rules, store = Private(assignment), Rules.of(assignment.course, out), Store(out)
    private.hidden  # noqa: B018
    private.points_under(rules)
    gradebook, _ = options.read(assignment.name)
    if out.resolve().is_relative_to(path.resolve()):
        raise CourseError(f"{out} is inside the submissions: give --out a folder outside {path}.")
    graded = store.read() if store.exists() else Class(assignment.name)
    if graded.assignment != assignment.name:
        raise CourseError(f"{out} has the grades of {graded.assignment}: give --out a folder of its own.")
    if options.fresh:
        graded = Class(assignment.name, gradebook=graded.gradebook)
    entries = class_entries(assignment, path, graded, gradebook, options)
    due = due_date(options.due, rules, assignment.name, entries) or graded.due
    Outputs(out).prepare([path, *filter(None, [options.gradebook, options.ids, options.groups])])

    stored = {key: entry for entry in graded.entries for key in entry.keys}
    refuse_renumbering(entries, stored, out)
    new = {entry.name: entry for entry in entries if not is_superseded(entry, stored)}
    records, reused = grade_entries(private, list(new.values()), store, [path, out], options)

    graded = replace(graded.with_records(with_earlier_times(records, graded)), due=due)
    if any(entry.system == "nbgrader" for entry in entries):
        graded = replace(graded, formgrader=database_beside(path, out))
    files = {record.entry.name: store.work_file(record) for record in graded.records if record.work}
    traits = {name: file.traits for name, file in files.items()}
    leads = leads_among(traits, Originals.of(private).solution_ngrams)
    store.write(replace(graded, leads=tuple(leads)))
    plots = (name for file in files.values() for name in file.work.plots)
    store.remove_work_but([*(record.work for record in graded.records), *plots])
    outdated = [entry.name for entry in entries if entry.name not in new]
    return replace(publish(assignment.course, store, options), reused=reused, outdated=outdated)


def grade_entries(
    private: Private, entries: Sequence[Entry], store: Store, secrets: Sequence[Path], options: Options
) -> tuple[list[Record], int]:
    """Return the records, and how many of the grades came from the cache."""
    assignment, cache = private.assignment, Cache.open(store.folder / CACHE, private)
    known = set(cache.folder.glob("*.json"))
    tool = partial(open_entry_grader, assignment.course, assignment.name, cache, secrets, options.trusted)
    records, reused, others = [], 0, Counter[str]()
    interval = 0.2 if sys.stderr.isatty() else 10  # In a log file, every update would take a line.
    with closing(in_parallel(tool, entries, options.jobs or cpu_count())) as done:
        for entry, graded in tqdm(done, "Grading", len(entries), unit=" submissions", mininterval=interval):
            if graded is None:
                grader = Grader(assignment, private, launch_unconfined)  # No student code is run.
                graded = fault(grader, entry, "The process that was grading this submission died.")
            if graded.place:
                write_grade(graded.place, graded.grade)
            for name, content in graded.plots.items():
                store.add(name, content)
            record = Record.of(entry, graded.grade, private.hidden.fingerprint, graded.answers)
            records.append(replace(record, work=store.add_work(graded.work) if graded.work else ""))
            reused += graded.place in known
            others[graded.other_assignment] += 1
    for name, count in others.items():
        if name and 2 * count > len(entries) > 1:
            raise CourseError(
                f"Most of these notebooks are of {name}, and not of {assignment.name}. No grade was changed."
            )
    return records, reused


def class_entries(
    assignment: Assignment, path: Path, graded: Class, gradebook: Gradebook | None, options: Options
) -> list[Entry]:
    if options.student:
        return with_unique_names([entry_of(options.student, path, graded, gradebook)], graded.students)
    known_ids = {*(gradebook.rows if gradebook else ()), *(student.id for student in graded.students)}
    entries = entries_in(path, assignment.name, known_ids)
    if gradebook and gradebook.system == "Moodle":
        entries = with_worksheet_facts(entries, gradebook)
    elif not options.groups:
        entries = in_earlier_groups(entries, graded.entries)
    if options.groups:
        entries = in_groups(entries, options.groups)
    return with_unique_names(entries, graded.students)


def due_date(given: datetime | None, rules: Rules, name: str, entries: Sequence[Entry]) -> datetime | None:
    if given is None:
        return None
    if not any(entry.submitted_at for entry in entries):
        raise CourseError("The download does not say when anything was handed in, so leave out --due.")
    due = given.replace(tzinfo=given.tzinfo or rules.zone)
    if rules.due.get(name, due) != due:
        raise CourseError(f"{FILE} has another due date for {name}: change it there, and leave out --due.")
    return due.astimezone(timezone.utc)


def database_beside(submitted: Path, out: Path) -> str:
    """The path from `out` to the database of the nbgrader course that `submitted` is in, if it has one."""
    paths = (submitted / DATABASE, submitted.resolve().parent / DATABASE)
    return next((os.path.relpath(path.resolve(), out.resolve()) for path in paths if path.is_file()), "")

"""Computing the final grades in an assignment's folder, and writing every output. No code is graded here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rlcourse.course import Course
from rlcourse.errors import CourseError
from rlcourse.storage import digest
from rlgrader.classroom.coursework import Coursework
from rlgrader.classroom.decisions import start_tables
from rlgrader.classroom.final import Result
from rlgrader.classroom.gradebooks.gradebook import Gradebook
from rlgrader.classroom.gradebooks.moodle import with_later_worksheet
from rlgrader.classroom.gradebooks.platforms import read_gradebook
from rlgrader.classroom.gradebooks.update import GradebookUpdate, read_ids, update_gradebook, with_typed_mark
from rlgrader.classroom.outputs import Change, Outputs
from rlgrader.classroom.pages.rendering import render
from rlgrader.classroom.pages.report import report_page
from rlgrader.classroom.store import Class, Store
from rlgrader.course.private import Private
from rlgrader.course.questions import Question, questions_of
from rlgrader.course.rules import Rules

NO_GRADEBOOK = "--column, --ids and --overwrite are about a gradebook: give one with --gradebook."
OUTDATED = "It was graded before the assignment last changed: grade this work again."


@dataclass(frozen=True)
class GradebookOptions:
    gradebook: Path | None = None
    column: str | None = None
    ids: Path | None = None
    overwrite: bool = False

    def read(self, assignment: str) -> tuple[Gradebook | None, dict[str, str]]:
        if self.gradebook is None:
            if self.column or self.ids or self.overwrite:
                raise CourseError(NO_GRADEBOOK)
            return None, {}
        return read_gradebook(self.gradebook, assignment, self.column), read_ids(self.ids) if self.ids else {}


@dataclass(frozen=True)
class Published:
    out: Path
    assignment: str
    results: list[Result]
    changes: list[Change]
    update: GradebookUpdate | None
    history: Path | None  # Where the files that were replaced are.
    strays: list[str]  # Rows of the tables that name nobody who has handed in.
    untimed: int  # How many students have no time of submission, which the late rule needs.
    reused: int = 0  # How many grades came from the cache.
    outdated: list[str] = field(default_factory=list)  # Entries skipped in favour of later work.


def publish(course: Course, store: Store, options: GradebookOptions) -> Published:
    graded, rules, outputs = store.read(), Rules.of(course, store.folder), Outputs(store.folder)
    private = Private(course.assignment(graded.assignment))
    gradebook, ids = options.read(graded.assignment)
    outputs.prepare(list(filter(None, [options.gradebook, options.ids])))
    if gradebook and gradebook.system == "Moodle":
        graded = replace(graded, records=tuple(with_later_worksheet(graded.records, gradebook)))
    questions = questions_of(private, rules)
    points = {question.name: question.points for question in questions}

    current = ("", private.assignment.public.fingerprint)
    records = [
        one if one.fingerprint in current else replace(one, concerns=(*one.concerns, OUTDATED))
        for one in graded.records
    ]
    coursework = Coursework.stored_in(store, replace(graded, records=tuple(records)), rules)
    results = coursework.results(points, lambda: others_beside(store, rules))

    update, history = None, graded.gradebook
    if gradebook and options.gradebook:
        # Two downloads can be equal although a mark was changed and changed back, so the file's time counts too.
        export = f"{digest(options.gradebook.read_bytes())[:32]} {options.gradebook.stat().st_mtime_ns}"
        update = update_gradebook(gradebook, results, history, export, ids, options.overwrite)
        history = update.history
    results = [with_typed_mark(result, history) for result in results]

    graded = replace(graded, questions=tuple(questions), gradebook=history)
    store.write(graded)
    start_tables(store.folder)
    changes, strays = outputs.changes(graded.assignment, results), coursework.strays
    renewed = [result for result in results if not outputs.has_fuller_page(result, changes)]
    pages = {result.student.page: feedback_page(store, graded, result) for result in renewed}
    report = report_page(private.assignment, results, graded, changes, update, strays)
    replaced = outputs.write(graded.assignment, results, pages, report, update)
    has_rule = rules.late.percent_per_day and coursework.deadline.due
    untimed = sum(result.final.lateness.late is None for result in results) if has_rule else 0
    return Published(store.folder, graded.assignment, results, changes, update, replaced, strays, untimed)


def feedback_page(store: Store, graded: Class, result: Result) -> str:
    """The template is given no model answer or rubric, so it cannot leak one."""
    asked = [Question(one.name, one.points, one.text) for one in graded.questions]
    work = store.work_file(result.record).work
    return render("feedback.html", assignment=graded.assignment, work=work, questions=asked, **vars(result))


def others_beside(store: Store, rules: Rules) -> Sequence[Coursework]:
    own = store.folder.resolve()
    others = (other for other in Store.all_in(own.parent) if other.folder != own)
    return [Coursework.stored_in(other, other.read(), rules) for other in others]

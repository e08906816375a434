"""Grading one entry. This runs in a worker, which only reads files: the parent writes them."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from rlcourse.course import Course
from rlcourse.errors import CourseError, GraderFault
from rlcourse.scoring.submission import identify
from rlgrader.classroom.entries import Entry
from rlgrader.classroom.similarity_features import Originals, traits_of
from rlgrader.classroom.store import WorkFile
from rlgrader.classroom.student_work import answer_digests, work_of
from rlgrader.grading.cache import Cache, read_grade
from rlgrader.grading.grade import Grade
from rlgrader.grading.grader import Grader, open_grader
from rlgrader.intake.submission import take_in


@dataclass(frozen=True)
class Graded:
    grade: Grade
    answers: dict[str, str] = field(default_factory=dict)
    work: WorkFile | None = None
    plots: dict[str, bytes] = field(default_factory=dict)
    place: Path | None = None  # The grade's path in the cache. A fault is not cached, so it is tried again.
    other_assignment: str = ""  # Set if the notebook belongs to a different assignment.


@contextmanager
def open_entry_grader(
    course: Course, name: str, cache: Cache, secrets: Sequence[Path], trusted: bool
) -> Iterator[Callable[[Entry], Graded]]:
    with threadpool_limits(1), open_grader(course.assignment(name), secrets, trusted) as grader:
        yield partial(grade_entry, grader, cache, Originals.of(grader.private))


def grade_entry(grader: Grader, cache: Cache, originals: Originals, entry: Entry) -> Graded:
    assignment = grader.assignment
    try:
        try:
            submission = take_in(entry.parts, assignment)
        except GraderFault:
            raise
        except CourseError as problem:
            return Graded(grader.nothing_earned(entry.name, "not gradable", str(problem)))
        path = cache.path_for(submission)
        grade = read_grade(path) or grader.grade(entry.name, submission)
        work, plots = work_of(submission, assignment)
        file = WorkFile(work, traits_of(submission, originals))
        found = None if grade.score else identify(submission.notebook, assignment.course)
        other = found.name if found and found != assignment else ""
        return Graded(grade, answer_digests(submission, assignment), file, plots, path, other)
    except GraderFault as problem:
        return fault(grader, entry, str(problem))
    except Exception:
        return fault(grader, entry, traceback.format_exc())


def fault(grader: Grader, entry: Entry, reason: str) -> Graded:
    return Graded(grader.nothing_earned(entry.name, "grader fault", reason))

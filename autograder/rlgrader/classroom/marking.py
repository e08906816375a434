"""All that is done for one entry. It runs in a worker, which only reads: the parent does the writing."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from rlcourse.course import Course
from rlcourse.errors import CourseError, GraderFault
from rlgrader.classroom.entries import Entry
from rlgrader.classroom.feedback import feedback_pages
from rlgrader.classroom.records import Cache, read_grade
from rlgrader.classroom.similarity import Traits, traits_of
from rlgrader.grade import Grade
from rlgrader.grader import Grader, open_grader
from rlgrader.intake import take_in


@dataclass(frozen=True)
class Marked:
    grade: Grade
    pages: dict[str, str]  # Feedback, by file name.
    traits: Traits | None = None
    place: Path | None = None  # In the cache. A fault has none, so it is tried again.


@contextmanager
def open_marker(
    course: Course, name: str, cache: Cache, secrets: Sequence[Path], trusted: bool
) -> Iterator[Callable[[Entry], Marked]]:
    with threadpool_limits(1), open_grader(course.assignment(name), secrets, trusted) as grader:
        yield partial(mark, grader, cache)


def mark(grader: Grader, cache: Cache, entry: Entry) -> Marked:
    assignment = grader.assignment
    try:
        try:
            submission = take_in(entry.parts, assignment)
        except GraderFault:
            raise
        except CourseError as problem:
            refused = grader.nothing_earned(entry.name, "not gradable", str(problem))
            return Marked(refused, feedback_pages(assignment, entry, refused))
        path = cache.path_for(submission)
        grade = read_grade(path) or grader.grade(entry.name, submission)
        pages = feedback_pages(assignment, entry, grade, submission)
        return Marked(grade, pages, traits_of(submission, assignment), path)
    except GraderFault as problem:
        return fault(grader, entry, str(problem))
    except Exception:
        return fault(grader, entry, traceback.format_exc())


def fault(grader: Grader, entry: Entry, reason: str) -> Marked:
    grade = grader.nothing_earned(entry.name, "grader fault", reason)
    return Marked(grade, feedback_pages(grader.assignment, entry, grade))

"""Ending an nbgrader command on one of the course's errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from logging import Logger

from nbgrader.converters import NbGraderException

from rlcourse.errors import CourseError


@contextmanager
def as_nbgrader_error(log: Logger) -> Iterator[None]:
    """nbgrader's commands exit on their own exception without showing its message, so that is logged."""
    try:
        yield
    except CourseError as problem:
        log.error(problem)
        raise NbGraderException(str(problem)) from None

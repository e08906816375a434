"""`rlgrader finalise`, of one assignment's folder or of the folder that holds them all."""

from collections.abc import Iterator
from pathlib import Path

from rlcourse.course import Course
from rlcourse.errors import CourseError
from rlcourse.storage import write_atomically
from rlgrader.classroom.grade_files import term_table
from rlgrader.classroom.publishing import GradebookOptions, publish
from rlgrader.classroom.store import Store
from rlgrader.classroom.summary import summary

TERM = "term.csv"


def finalise_folder(course: Course, folder: Path, options: GradebookOptions) -> Iterator[str]:
    stores = [] if Store(folder).exists() else Store.all_in(folder)
    if not stores:
        yield from summary(publish(course, Store(folder), options))
        return
    if options.gradebook:
        raise CourseError(
            f"A gradebook is filled in for one assignment at a time: name one, such as {stores[0].folder}."
        )
    results = {}
    for store in stores:
        published = publish(course, store, options)
        if published.assignment in results:
            raise CourseError(
                f"{folder} has two folders for {published.assignment}: move the one that does not count."
            )
        results[published.assignment] = published.results
        yield from (*summary(published), "")
    write_atomically(folder / TERM, term_table(dict(sorted(results.items()))))
    yield f"Term:      {folder / TERM}"

"""`rlgrader new`: the three files of an assignment, with one exercise that builds as it stands."""

from pathlib import Path

from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.storage import write_atomically
from rlgrader.building.packages import template
from rlgrader.course.private import Private
from rlgrader.course.source_lint import in_the_folders


def start_assignment(course: Course, name: str) -> list[Path]:
    private = Private(Assignment(course, name))
    for problem in in_the_folders(private):
        raise CourseError(f"{name}: {problem}.")
    assert private.source_path
    paths = {
        "new_notebook.ipynb.txt": private.source_path,
        "new_declaration.py.txt": private.assignment.folder / "__init__.py",
        "new_mistakes.py.txt": private.folder / "__init__.py",
    }
    for path in filter(Path.exists, paths.values()):
        raise CourseError(f"{path} exists already, so nothing was written.")
    title = private.assignment.folder.name.replace("_", " ").capitalize()
    for source, path in paths.items():
        write_atomically(path, template(source, name=name, title=title))
    return list(paths.values())

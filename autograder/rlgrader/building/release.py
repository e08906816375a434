"""Having nbgrader make a release, without touching release/ or the gradebook."""

import logging
import tempfile
from pathlib import Path

from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import PyFileConfigLoader

from rlcourse.course import Assignment
from rlcourse.errors import CourseError
from rlgrader.integrations.nbgrader.release import CourseGenerateAssignment


def make_release(assignment: Assignment) -> bytes:
    """The notebook that `nbgrader generate_assignment` writes for this assignment."""
    root, name = assignment.course.releases.parent, assignment.name
    config = PyFileConfigLoader(str(root / "nbgrader_config.py")).load_config()
    config.GenerateAssignment.no_database = True
    config.SaveCells.enabled = False
    with tempfile.TemporaryDirectory() as out:
        folders = CourseDirectory(config=config, root=str(root), assignment_id=name, release_directory=out)
        try:
            CourseGenerateAssignment(folders, config=config, log=logging.getLogger(__name__)).start()
        except NbGraderException:
            raise CourseError(f"nbgrader could not release {name}, for the reason above.") from None
        return (Path(out) / name / f"{name}.ipynb").read_bytes()

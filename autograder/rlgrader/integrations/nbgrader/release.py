"""`nbgrader generate_assignment`, releasing the assignment's notebook and nothing else."""

import os
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ComputeChecksums, NbGraderPreprocessor, SaveCells

from rlcourse.course import Assignment, Course
from rlcourse.notebooks.notebook import Cell, cell_id
from rlcourse.notebooks.release_record import stamped
from rlgrader.course.private import Private
from rlgrader.course.source_lint import lint_source
from rlgrader.integrations.nbgrader.cells import SaveChangedCells, with_question_points
from rlgrader.integrations.nbgrader.errors import as_nbgrader_error

KEPT_METADATA = ("nbgrader", "deletable", "editable", "tags")
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


class ClearRunState(NbGraderPreprocessor):
    """Drops what running or viewing the source leaves in its metadata, so that a release depends on its text alone."""

    def preprocess(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        notebook.metadata = from_dict(NOTEBOOK_METADATA)
        for cell in notebook.cells:
            kept = {key: cell.metadata[key] for key in KEPT_METADATA if key in cell.metadata}
            cell.metadata = from_dict(kept)
        notebook.cells = [one for one in notebook.cells if one.source.strip() or "nbgrader" in one.metadata]
        return notebook, resources


class SetQuestionPoints(NbGraderPreprocessor):
    def preprocess(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        course = Course.find(Path(resources["metadata"]["path"]))
        private = Private(Assignment(course, resources["nbgrader"]["assignment"]))
        return with_question_points(notebook, private), resources


class StampRelease(NbGraderPreprocessor):
    """Adds the release stamp, by which `rlcourse update` and the grader tell one release from another."""

    def preprocess(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        cells = [Cell(node.cell_type, node.source, cell_id(node)) for node in notebook.cells]
        for node, cell in zip(notebook.cells, stamped(cells, cells), strict=True):
            node.source = cell.source
        return notebook, resources


class CourseGenerateAssignment(GenerateAssignment):
    assignments: dict[str, list[str]]
    preprocessors: list[Any]

    def init_notebooks(self) -> None:
        """Release only the notebook with the assignment's name: others in its folder may be solved copies."""
        super().init_notebooks()
        for folder in self.assignments:
            self.assignments[folder] = [f"{folder}{os.sep}{Path(folder).name}.ipynb"]
        if ClearRunState not in self.preprocessors:
            stock = [SaveChangedCells if one is SaveCells else one for one in self.preprocessors]
            self.preprocessors = [ClearRunState, SetQuestionPoints, *stock, StampRelease, ComputeChecksums]
        with as_nbgrader_error(self.log):
            for folder in self.assignments:
                lint_source(Private(Assignment(Course.find(Path(self.coursedir.root)), Path(folder).name)))

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        """Other files may be trained results, exports or submission zips, so none is copied."""
        ignore, self.coursedir.ignore = self.coursedir.ignore, ["*"]
        try:
            super().init_assignment(assignment_id, student_id)
        finally:
            self.coursedir.ignore = ignore

"""Keeping nbgrader's gradebook in step with a notebook whose cells or points change after work was handed in."""

import json
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import Comment, Grade, MissingEntry
from nbgrader.preprocessors import SaveCells

from rlcourse.storage import unused_path, write_atomically
from rlgrader.course.private import Private


def with_question_points(notebook: NotebookNode, private: Private) -> NotebookNode:
    """Give the written answers the points that the course's rules give them."""
    for role in (cell.metadata.get("nbgrader", {}) for cell in notebook.cells):
        points = private.question_points.get(role.get("grade_id"))
        if points not in (None, role.get("points")):
            role["points"] = points
    return notebook


class SaveChangedCells(SaveCells):
    """Once there are submissions, stock nbgrader adds or drops a cell only if they and their marks are deleted."""

    def _create_notebook(self, nb: Any) -> None:
        book = self.gradebook
        try:
            notebook = book.find_notebook(self.notebook_id, self.assignment_id)
        except MissingEntry:
            notebook = None
        if notebook is None or not notebook.submissions:
            super()._create_notebook(nb)
            return

        # For each kind of cell: the old cells, the new ones, how to save one, and the rows that a submission needs.
        solutions = notebook.solution_cells, self.new_solution_cells
        kinds = [
            (notebook.grade_cells, self.new_grade_cells, book.update_or_create_grade_cell, [Grade]),
            (notebook.task_cells, self.new_task_cells, book.update_or_create_task_cell, [Grade, Comment]),
            (*solutions, book.update_or_create_solution_cell, [Comment]),
            (notebook.source_cells, self.new_source_cells, book.update_or_create_source_cell, []),
        ]
        known = [{cell.name for cell in old} for old, *_ in kinds]
        self.drop([cell for old, new, *_ in kinds for cell in old if cell.name not in new])
        for names, (old, new, save, records) in zip(known, kinds, strict=True):
            for cell in old:
                if Grade in records and cell in book.db:
                    rescale(cell, new[cell.name]["max_score"])
            for name, fields in new.items():
                cell = save(name, self.notebook_id, self.assignment_id, **fields)
                for submission in notebook.submissions if name not in names else ():
                    book.db.add_all(record(cell_id=cell.id, notebook=submission) for record in records)
        book.db.commit()

    def drop(self, cells: list[Any]) -> None:
        """What a person entered for these cells no longer counts, and is set aside in a file."""
        grades = [grade for cell in cells for grade in getattr(cell, "grades", [])]
        comments = [comment for cell in cells for comment in getattr(cell, "comments", [])]
        by_hand = {
            "marks": [one.to_dict() for one in grades if one.manual_score is not None or one.extra_credit],
            "comments": [one.to_dict() for one in comments if one.manual_comment],
        }
        if any(by_hand.values()):
            # The parent is the converter, or else the converter's exporter.
            converter = self.parent if hasattr(self.parent, "coursedir") else self.parent.parent
            path = unused_path(Path(converter.coursedir.root, "grades", f"{self.assignment_id}-dropped.json"))
            write_atomically(path, json.dumps({"format": 1, **by_hand}, indent=1).encode())
            self.log.warning("The manual marks and comments of dropped cells are kept in %s", path)
        for row in (*grades, *comments, *cells):
            self.gradebook.db.delete(row)
        self.gradebook.db.commit()


def rescale(cell: Any, points: float) -> None:
    """Automatic scores keep their share of the points. A person's marks stay, and are flagged for another look."""
    if points == cell.max_score:
        return
    for grade in cell.grades:
        if grade.auto_score and cell.max_score:
            grade.auto_score = grade.auto_score / cell.max_score * points
        if grade.manual_score is not None or not cell.max_score:
            grade.needs_manual_grade = True

"""`nbgrader generate_feedback` and `nbgrader export`, both showing the final grade as it stands now."""

from itertools import product
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateFeedback
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import GetGrades

from rlcourse.errors import CourseError
from rlcourse.storage import digest, write_atomically
from rlgrader.classroom.final import Final, Result
from rlgrader.classroom.formgrader import CHANGED
from rlgrader.classroom.tables import as_text, csv_bytes
from rlgrader.integrations.nbgrader.errors import as_nbgrader_error
from rlgrader.integrations.nbgrader.final_grades import autograded_path, final_results
from rlgrader.integrations.nbgrader.graded_notebook import harmless

MADE_FROM = ".made-from"  # A file beside each feedback page, with a digest of what the page shows.
COLUMNS = ["assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"]
COLUMNS += ["raw_score", "late_submission_penalty", "score", "max_score"]


class GetFinalGrades(GetGrades):
    def preprocess(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        notebook, resources = super().preprocess(notebook, resources)
        final: Final = resources["final"]
        for role in (cell.metadata.get("nbgrader", {}) for cell in notebook.cells):
            if item := final.items.get(role.get("grade_id")):
                role.update(score=item.score or 0, points=item.max_score)
                if item.score is None:  # The page would show a zero.
                    role.update(grade=False, comment="Not marked yet.")
                elif item.comment or role.get("comment") == CHANGED:
                    role["comment"] = harmless(item.comment)
        if final.why:
            notebook.cells.insert(0, new_markdown_cell("\n\n".join(map(harmless, final.why))))
        totals = resources["nbgrader"]
        totals.update(score=final.score, max_score=final.max_score, late_penalty=final.penalty)
        if final.score is None:
            so_far = sum(item.score or 0 for item in final.items.values()) - final.penalty
            totals.update(score=so_far, max_score=final.max_score - final.unmarked)
            totals["notebook"] += ": not final"
        return notebook, resources


class CourseGenerateFeedback(GenerateFeedback):
    """Stock nbgrader never renews an existing page. This renews it when the final grade or the notebook changes."""

    preprocessors: list[Any]

    def init_notebooks(self) -> None:
        super().init_notebooks()
        self.preprocessors = [GetFinalGrades if one is GetGrades else one for one in self.preprocessors]
        names = sorted({Path(folder).name for folder in self.assignments})
        self.forced: bool = self.force
        coursedir = self.coursedir
        with as_nbgrader_error(self.log), Gradebook(coursedir.db_url, coursedir.course_id) as gradebook:
            self.results = final_results(coursedir, gradebook, names)

    def made_from(self, assignment: str, student: str) -> tuple[Path, bytes]:
        result = self.results.get((assignment, student))
        notebook = autograded_path(self.coursedir, assignment, student)
        shown = ascii(result and result.final).encode() + notebook.read_bytes()
        return Path(self._format_dest(assignment, student), MADE_FROM), digest(shown).encode()

    def init_destination(self, assignment_id: str, student_id: str) -> bool:
        path, current = self.made_from(assignment_id, student_id)
        self.force = self.forced or not path.exists() or path.read_bytes() != current
        return super().init_destination(assignment_id, student_id)

    def init_single_notebook_resources(self, notebook_filename: str) -> dict[str, Any]:
        resources = super().init_single_notebook_resources(notebook_filename)
        names = resources["nbgrader"]
        return resources | {"final": self.results[names["assignment"], names["student"]].final}

    def write_single_notebook(self, output: str, resources: Any) -> None:
        super().write_single_notebook(output, resources)
        names = resources["nbgrader"]
        write_atomically(*self.made_from(names["assignment"], names["student"]))


class CourseExport(CsvExportPlugin):
    """nbgrader's own table. A score that is not final is empty, where stock nbgrader counts unmarked answers as 0."""

    def export(self, gradebook: Gradebook) -> None:
        names, ids = set(map(str, self.assignment)), set(map(str, self.student))
        assignments = [one for one in gradebook.assignments if not names or one.name in names]
        students = [one for one in gradebook.students if not ids or one.id in ids]
        try:
            results = final_results(self.parent.coursedir, gradebook, [one.name for one in assignments])
        except CourseError as problem:
            self.parent.fail("%s", problem)
        rows = [
            export_row(assignment, student, results.get((assignment.name, student.id)))
            for assignment, student in product(assignments, students)
        ]
        self.log.info("Exporting grades to %s", path := Path(self.to or "grades.csv"))
        if waiting := sum(result.final.score is None for result in results.values()):
            message = "%d scores are empty, since they are not final. Their feedback says why."
            self.log.warning(message, waiting)
        write_atomically(path, csv_bytes([COLUMNS, *rows], start="", newline="\n"))


def export_row(assignment: Any, student: Any, result: Result | None) -> list[Any]:
    who = [as_text(text or "") for text in (student.id, student.last_name, student.first_name, student.email)]
    if result is None:
        return [assignment.name, assignment.duedate, None, *who, 0.0, 0.0, 0.0, assignment.max_score]
    final, time = result.final, result.record.entry.submitted_at
    raw = None if final.score is None else round(final.score + final.penalty, 2)
    points = (raw, final.penalty, final.score, final.max_score)
    numbers = [None if one is None else float(one) for one in points]
    return [assignment.name, assignment.duedate, time and time.replace(tzinfo=None), *who, *numbers]

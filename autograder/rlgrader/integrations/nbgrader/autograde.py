"""`nbgrader autograde`, with the course's grader in the place of running the notebook."""

import glob
from contextlib import ExitStack
from dataclasses import asdict
from datetime import timezone
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.preprocessors import AssignLatePenalties, SaveAutoGrades

from rlcourse.course import Course
from rlcourse.storage import write_atomically
from rlgrader.classroom.formgrader import CHANGED
from rlgrader.classroom.student_work import answer_digests
from rlgrader.course.rules import Rules
from rlgrader.grading.grader import Grader, open_grader
from rlgrader.integrations.nbgrader.cells import SaveChangedCells, with_question_points
from rlgrader.integrations.nbgrader.errors import as_nbgrader_error
from rlgrader.integrations.nbgrader.final_grades import METADATA, Stamp, autograded_path
from rlgrader.integrations.nbgrader.graded_notebook import graded_notebook

EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")  # Regrading and `release_feedback` read these.


class SaveScores(SaveAutoGrades):
    """Stock nbgrader reads a score off a cell's outputs. A mark that a person gave is never touched."""

    def _add_score(self, cell: Any, resources: Any) -> None:
        name = cell.metadata.nbgrader.grade_id
        grade = self.gradebook.find_grade(name, self.notebook_id, self.assignment_id, self.student_id)
        if name in resources["scores"]:
            score = resources["scores"][name]
            if grade.manual_score is None:
                grade.needs_manual_grade = resources["needs_a_person"]
            elif grade.auto_score != score:  # What the person saw when they marked it has changed.
                grade.needs_manual_grade = True
            grade.auto_score = score
        else:
            is_marked = grade.manual_score is not None and not grade.needs_manual_grade
            is_settled = is_marked and name in resources["same_answers"]
            super()._add_score(cell, resources)
            # Even a cell that looks unanswered is for a person to judge: the answer may be elsewhere.
            grade.needs_manual_grade = grade.max_score > 0 and not is_settled
        self.gradebook.db.commit()

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        """If an answer changed after it was marked, the mark stays visible, and counts once a person confirms it."""
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        if name not in resources["questions"]:
            return super().preprocess_cell(cell, resources, index)
        place = name, self.notebook_id, self.assignment_id, self.student_id
        grade, comment = self.gradebook.find_grade(*place), self.gradebook.find_comment(*place)
        was_changed = grade.needs_manual_grade and comment.auto_comment == CHANGED
        super().preprocess_cell(cell, resources, index)
        if grade.manual_score is not None and (was_changed or name in resources["changed_answers"]):
            comment.auto_comment = CHANGED
            self.gradebook.db.commit()
        return cell, resources


class CourseAutograde(Autograde):
    force: bool

    def init_notebooks(self) -> None:
        """Every submitted folder is graded, whatever is in it."""
        pattern = self._format_source(self.coursedir.assignment_id, self.coursedir.student_id)
        folders = [folder for folder in glob.glob(pattern) if Path(folder).is_dir()]  # noqa: PTH207
        if not folders:
            super().init_notebooks()  # For nbgrader's own error message.
        self.assignments = {folder: [str(Path(folder, f"{Path(folder).name}.ipynb"))] for folder in folders}

    def convert_notebooks(self) -> None:
        dirs, root = self.coursedir, Path(self.coursedir.root)
        course = Course.find(root)
        directories = dirs.submitted_directory, dirs.autograded_directory, dirs.feedback_directory
        secrets = [root / name for name in (*directories, "gradebook.db")]
        self.forced: bool = self.force
        self.graders: dict[str, Grader] = {}
        with ExitStack() as stack:
            with as_nbgrader_error(self.log):
                for name in sorted({Path(folder).name for folder in self.assignments}):
                    self.graders[name] = stack.enter_context(open_grader(course.assignment(name), secrets))
                for grader in self.graders.values():
                    self.register(grader)
            super().convert_notebooks()

    def register(self, grader: Grader) -> None:
        """Enter the release's cells and points in the gradebook, which in a fresh clone has none."""
        name = grader.assignment.name
        due = Rules.of(grader.assignment.course).due.get(name)
        with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as gradebook:
            dates = {"duedate": due.astimezone(timezone.utc).replace(tzinfo=None)} if due else {}
            gradebook.update_or_create_assignment(name, **dates)
        release = nbformat.read(grader.assignment.release_path, nbformat.NO_CONVERT)
        release = with_question_points(release, grader.private)
        SaveChangedCells(parent=self).preprocess(release, {"nbgrader": self.identifiers(name)})

    def identifiers(self, name: str, student: str = "") -> dict[str, str]:
        return {"assignment": name, "notebook": name, "student": student, "db_url": self.coursedir.db_url}

    def init_destination(self, assignment_id: str, student_id: str) -> bool:
        """Work that was graded before the assignment was corrected is graded again."""
        self.before = Stamp.read(autograded_path(self.coursedir, assignment_id, student_id))
        current = self.graders[assignment_id].private.hidden.fingerprint
        self.force = self.forced or self.before.fingerprint not in ("", current)
        return super().init_destination(assignment_id, student_id)

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        """Grade first: if the grader fails, the gradebook must not gain a submission that reads as a zero."""
        folder = Path(self._format_source(assignment_id, student_id))
        self.graded = self.graders[assignment_id].grade_entry(student_id, folder)

        for path in (folder / name for name in EXCHANGE_FILES):
            if path.is_file() and not path.is_symlink():
                copy = Path(self._format_dest(assignment_id, student_id), path.name)
                write_atomically(copy, path.read_bytes())
        timestamp = self.coursedir.get_existing_timestamp(str(folder))
        with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as gradebook:
            if self.create_student:
                gradebook.update_or_create_student(student_id)
            times = {"timestamp": timestamp} if timestamp else {}
            gradebook.update_or_create_submission(assignment_id, student_id, **times)

    def convert_single_notebook(self, notebook_filename: str) -> None:
        grade, submission = self.graded
        private = self.graders[Path(notebook_filename).stem].private
        assignment = private.assignment
        notebook = with_question_points(graded_notebook(assignment, grade, submission), private)
        stamp = Stamp(private.hidden.fingerprint, answer_digests(submission, assignment))
        notebook.metadata[METADATA] = asdict(stamp)
        same = {name for name, _ in stamp.answers.items() & self.before.answers.items()}
        resources = {
            "nbgrader": self.identifiers(assignment.name, grade.student),
            "scores": {one.name: one.score for one in grade.scores},
            "needs_a_person": grade.status != "graded",
            "questions": private.question_points,
            "same_answers": same,
            "changed_answers": self.before.answers.keys() - same,
        }
        for preprocessor in (SaveScores, AssignLatePenalties):
            preprocessor(parent=self).preprocess(notebook, resources)
        path = autograded_path(self.coursedir, assignment.name, grade.student)
        write_atomically(path, nbformat.writes(notebook).encode())

        log = self.log.info if grade.status == "graded" else self.log.warning
        log("%s: %g / %g %s", grade.student, grade.score, grade.max_score, " ".join(grade.notes))

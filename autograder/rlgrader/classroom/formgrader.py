"""What people entered in nbgrader's database. It is read with plain queries: nbgrader takes seconds to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from typing import Any

from rlcourse.errors import CourseError
from rlgrader.classroom.decisions import BONUS, Decision, Extension

SOURCE = "Formgrader"
# `nbgrader autograde` leaves this comment. A flag alone does not tell, since nbgrader sets flags for other reasons.
CHANGED = "This answer has changed since it was marked."
OUTDATED_DIGEST = "x"  # Matches no answer, so a mark that has it is outdated.
SUBMISSIONS = """
    submitted_notebook AS notebook
    JOIN submitted_assignment AS submission ON submission.id = notebook.assignment_id
    JOIN assignment ON assignment.id = submission.assignment_id AND assignment.name = :name
"""
ENTERED = f"""
    SELECT submission.student_id, cell.name, {{columns}} FROM {SUBMISSIONS}
    JOIN "{{table}}" AS entered ON entered.notebook_id = notebook.id
    JOIN base_cell AS cell ON cell.id = entered.cell_id
"""
GRADES = ENTERED.format(
    table="grade", columns="entered.manual_score, entered.extra_credit, entered.needs_manual_grade"
)
COMMENTS = ENTERED.format(table="comment", columns="entered.manual_comment, entered.auto_comment")
TIMES = f"""
    SELECT submission.student_id, submission.timestamp, assignment.duedate, submission.extension,
        notebook.late_submission_penalty
    FROM {SUBMISSIONS}
"""


@dataclass
class FormgraderEntries:
    marks: list[Decision] = field(default_factory=list)
    extensions: list[Extension] = field(default_factory=list)
    penalties: dict[str, float] = field(default_factory=dict)
    due: datetime | None = None
    handed_in: dict[str, datetime] = field(default_factory=dict)

    def marks_for(self, times: Mapping[str, datetime | None]) -> list[Decision]:
        """The marks, given each student's time of submission. Those for an older submission are outdated."""
        newer = {id for id, seen in self.handed_in.items() if (times.get(id) or seen) > seen}
        return [replace(one, answer=OUTDATED_DIGEST) if one.student in newer else one for one in self.marks]


def read_formgrader(url: str, assignment: str) -> FormgraderEntries:
    import sqlalchemy as sql

    types: dict[str, Any] = {"timestamp": sql.DateTime, "duedate": sql.DateTime, "extension": sql.Interval}
    queries = sql.text(GRADES), sql.text(COMMENTS), sql.text(TIMES).columns(**types)
    try:
        with sql.create_engine(url, poolclass=sql.NullPool).connect() as database:
            grades, comments, times = (database.execute(one, {"name": assignment}).all() for one in queries)
    except sql.exc.DBAPIError as problem:
        raise CourseError(
            f"nbgrader's database cannot be read, so its marks would not count: {problem.orig}."
        ) from None

    entered = FormgraderEntries()
    said = {(student, cell): text.strip() for student, cell, text, _ in comments if text and text.strip()}
    changed = {(student, cell) for student, cell, _, automatic in comments if automatic == CHANGED}
    for student, cell, points, extra, is_flagged in grades:
        if points is not None:
            answer = OUTDATED_DIGEST if is_flagged and (student, cell) in changed else ""
            comment = said.pop((student, cell), "")
            entered.marks.append(Decision(student, cell, points, comment, SOURCE, answer))
        if extra:
            entered.marks.append(Decision(student, BONUS, extra, f"Extra credit for {cell}.", SOURCE))
    entered.marks += [Decision(student, cell, None, text, SOURCE) for (student, cell), text in said.items()]
    for student, handed_in, due, extension, penalty in times:
        if handed_in:
            entered.handed_in[student] = handed_in.replace(tzinfo=timezone.utc)
        entered.due = due and due.replace(tzinfo=timezone.utc)
        if extension:
            entered.extensions.append(Extension(student, SOURCE, extension))
        if penalty:
            entered.penalties[student] = penalty
    return entered

"""What people entered in nbgrader's database. It is read with plain queries: nbgrader takes seconds to import."""

from dataclasses import dataclass, field
from datetime import datetime, timezone

from rlcourse.errors import CourseError
from rlgrader.classroom.decisions import BONUS, Decision, Extension

SOURCE = "Formgrader"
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
GRADES = ENTERED.format(table="grade", columns="entered.manual_score, entered.extra_credit")
COMMENTS = ENTERED.format(table="comment", columns="entered.manual_comment")
TIMES = f"""
    SELECT submission.student_id, assignment.duedate, submission.extension, notebook.late_submission_penalty
    FROM {SUBMISSIONS}
"""


@dataclass
class Entered:
    marks: list[Decision] = field(default_factory=list)
    extensions: list[Extension] = field(default_factory=list)
    penalties: dict[str, float] = field(default_factory=dict)
    due: datetime | None = None


def read_formgrader(url: str, assignment: str) -> Entered:
    import sqlalchemy as sql

    times_query = sql.text(TIMES).columns(duedate=sql.DateTime, extension=sql.Interval)
    queries = sql.text(GRADES), sql.text(COMMENTS), times_query
    try:
        with sql.create_engine(url, poolclass=sql.NullPool).connect() as database:
            grades, comments, times = (database.execute(one, {"name": assignment}).all() for one in queries)
    except sql.exc.DBAPIError as problem:
        raise CourseError(
            f"nbgrader's database cannot be read, so its marks would not count: {problem.orig}."
        ) from None

    entered = Entered()
    said = {(student, cell): text.strip() for student, cell, text in comments if text and text.strip()}
    for student, cell, points, extra in grades:
        if points is not None:
            entered.marks.append(Decision(student, cell, points, said.pop((student, cell), ""), SOURCE))
        if extra:
            entered.marks.append(Decision(student, BONUS, extra, f"Extra credit for {cell}.", SOURCE))
    entered.marks += [Decision(student, cell, None, text, SOURCE) for (student, cell), text in said.items()]
    for student, due, extension, penalty in times:
        entered.due = due and due.replace(tzinfo=timezone.utc)
        if extension:
            entered.extensions.append(Extension(student, SOURCE, extension))
        if penalty:
            entered.penalties[student] = penalty
    return entered

"""`grades.json` for programs, `grades.csv` for spreadsheets, and `term.csv`."""

from collections.abc import Mapping, Sequence
from datetime import timezone
from typing import Any

from rlgrader.classroom.final import Result
from rlgrader.classroom.lateness import term_id
from rlgrader.classroom.tables import as_text, csv_bytes, shown

FORMAT = 2
NOT_FINAL = "not final"


def grade_json(assignment: str, result: Result) -> dict[str, Any]:
    student, record, final, lateness = result.student, result.record, result.final, result.final.lateness
    code = {one.name for one in record.exercises}
    written = {name: item for name, item in final.items.items() if name not in code}
    return {
        "format": FORMAT,
        "assignment": assignment,
        "student": student.name,
        "id": student.id,
        "group": [other.name for other in record.entry.students if other != student],
        "status": record.status,
        "final_score": final.score,
        "final_max_score": final.max_score,
        "why": list(final.why),
        "problems": list(final.problems),
        "score": record.score,
        "max_score": record.max_score,
        "manual_points": sum(item.max_score for item in written.values()),
        "notes": list(record.notes),
        "exercises": [
            {
                "name": one.name,
                "final_score": final.items[one.name].score,
                "score": one.score,
                "max_score": one.max_score,
                "status": one.notice.status,
                "message": one.notice.message,
                "mistake": one.mistake,
                "mean_return": one.mean_return,
            }
            for one in record.exercises
        ],
        "written": [
            {"name": name, "score": item.score, "max_score": item.max_score, "comment": item.comment}
            for name, item in written.items()
        ],
        "late": lateness.late,
        "submitted_at": lateness.handed_in and lateness.handed_in.astimezone(timezone.utc).isoformat(),
        "days_late": lateness.days,
        "free_days": lateness.free_days,
        "penalty": final.penalty,
        "feedback": f"feedback/{student.page}",
    }


def cell(points: float | None) -> str:
    """No score is an empty cell, so that a spreadsheet's average does not count it as zero."""
    return "" if points is None else shown(points)


def grade_table(results: Sequence[Result]) -> bytes:
    names = (name for one in results for name, item in one.final.items.items() if item.max_score)
    items = list(dict.fromkeys(names))
    total_titles = ["final_score", "final_max_score", "score", "max_score"]
    rows = [["student", "id", "status", *total_titles, "late", "penalty", *items, "why", "notes"]]
    for result in results:
        student, record, final = result.student, result.record, result.final
        is_graded = record.status == "graded"
        who = map(as_text, (student.name, student.id or student.email))
        totals = (final.score, final.max_score, record.score if is_graded else None, record.max_score)
        late = {True: "yes", False: "no", None: ""}[final.lateness.late]
        known = final.items if is_graded or final.score is not None else {}
        points = [cell(known[name].score) if name in known else "" for name in items]
        why, notes = as_text(" ".join([*final.why, *final.problems])), as_text(" ".join(record.notes))
        rows.append([*who, record.status, *map(cell, totals), late, cell(final.penalty), *points, why, notes])
    return csv_bytes(rows)


def term_table(assignments: Mapping[str, Sequence[Result]]) -> bytes:
    """A student who has not handed in has an empty cell, which adds nothing to their total."""
    students: dict[str, dict[str, Result]] = {}
    for name, results in assignments.items():
        for result in results:
            id = term_id(result.student, result.record.entry) or f"{name} {result.student.key}"
            own = students.setdefault(id, {})
            (students.setdefault(f"{name} {result.student.name}", {}) if name in own else own)[name] = result
    most = sum(max((one.final.max_score for one in results), default=0) for results in assignments.values())
    rows = []
    for own in students.values():
        student, finals = list(own.values())[-1].student, {name: one.final for name, one in own.items()}
        grades = {name: NOT_FINAL if one.score is None else shown(one.score) for name, one in finals.items()}
        earned = sum(one.score or 0 for one in finals.values())
        total = NOT_FINAL if NOT_FINAL in grades.values() else shown(earned)
        free_days = str(sum(one.lateness.free_days for one in finals.values()))
        who = map(as_text, (student.name, student.id, student.email))
        rows.append([*who, *(grades.get(name, "") for name in assignments), total, shown(most), free_days])
    header = ["student", "id", "email", *assignments, "total", "max_total", "free_days_used"]
    return csv_bytes([header, *sorted(rows)])

"""`grades.json` for programs, `grades.csv` for spreadsheets, and `term.csv`."""

from collections.abc import Mapping, Sequence
from datetime import timezone
from typing import Any

from rlgrader.classroom.final import Item, Result
from rlgrader.classroom.lateness import term_id
from rlgrader.classroom.tables import as_text, csv_bytes, shown

FORMAT = 2


def written_items(result: Result) -> dict[str, Item]:
    code = {one.name for one in result.record.exercises}
    return {name: item for name, item in result.final.items.items() if name not in code}


def grade_json(assignment: str, result: Result) -> dict[str, Any]:
    student, record, final, lateness = result.student, result.record, result.final, result.final.lateness
    written = written_items(result)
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
    """Whatever has no score is empty, which no average counts as a zero."""
    return "" if points is None else shown(points)


def grade_table(results: Sequence[Result]) -> bytes:
    items = list(
        dict.fromkeys(name for one in results for name, item in one.final.items.items() if item.max_score)
    )
    first = [
        "student",
        "id",
        "status",
        "final_score",
        "final_max_score",
        "score",
        "max_score",
        "late",
        "penalty",
    ]
    rows = [[*first, *items, "why", "notes"]]
    for result in results:
        student, record, final = result.student, result.record, result.final
        is_graded = record.status == "graded"
        scores = {
            name: item.score for name, item in final.items.items() if is_graded or final.score is not None
        }
        rows.append(
            [
                *(as_text(student.name), as_text(student.id or student.email), record.status),
                *map(
                    cell,
                    (final.score, final.max_score, record.score if is_graded else None, record.max_score),
                ),
                {True: "yes", False: "no", None: ""}[final.lateness.late],
                *map(cell, (final.penalty, *map(scores.get, items))),
                *(as_text(" ".join(texts)) for texts in ((*final.why, *final.problems), record.notes)),
            ]
        )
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
        scores = {
            name: "not final" if one.score is None else shown(one.score) for name, one in finals.items()
        }
        total = (
            "not final"
            if "not final" in scores.values()
            else shown(sum(one.score or 0 for one in finals.values()))
        )
        free_days = sum(one.lateness.free_days for one in finals.values())
        who = map(as_text, (student.name, student.id, student.email))
        rows.append(
            [*who, *(scores.get(name, "") for name in assignments), total, shown(most), str(free_days)]
        )
    header = ["student", "id", "email", *assignments, "total", "max_total", "free_days_used"]
    return csv_bytes([header, *sorted(rows)])

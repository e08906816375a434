"""Gradescope's route: `python -m rlgrader.integrations.gradescope ASSIGNMENT /autograder`."""

import json
import sys
import traceback
from pathlib import Path
from typing import Any

from rlcourse.course import Course
from rlcourse.storage import write_atomically
from rlgrader.grading.grade import Grade, waiting_note
from rlgrader.grading.grader import open_grader

FAILED = "The autograder failed. This is not your fault, and not a grade: please tell your instructor."


def results_of(grade: Grade) -> dict[str, Any]:
    tests = [
        {
            "name": one.name,
            "score": one.score,
            "max_score": one.max_score,
            "status": "passed" if one.verdict.passed else "failed",
            "output": one.verdict.message,
            "output_format": "text",
            "visibility": "visible",
        }
        for one in grade.scores
    ]
    leaderboard = [
        {
            "name": f"{one.name}: mean {played.metric}",
            "value": round(played.mean, 1 if abs(played.mean) >= 10 else 3),
            "order": "desc" if played.full_points_at > played.no_points_at else "asc",
        }
        for one in grade.scores
        if (played := one.verdict.evaluation)
    ]
    notes = list(grade.notes)
    if grade.status == "not gradable":
        notes.insert(0, "This submission could not be graded.")
    if grade.manual_points and grade.status == "graded":
        notes.append(waiting_note(grade.manual_points))
    return {
        "score": grade.score,
        "output": "\n".join(notes),
        "output_format": "text",
        "tests": tests,
        "leaderboard": leaderboard,
    }


def main(name: str, root: Path) -> int:
    folders = [root / folder for folder in ("submission", "source", "results")]
    try:
        with open_grader(Course.installed().assignment(name), folders) as grader:
            results, status = results_of(grader.grade_entry("submission", folders[0])[0]), 0
    except Exception:
        traceback.print_exc()
        # With no score in it, Gradescope shows the submission as an autograder failure and not as a zero.
        results, status = {"output": FAILED, "output_format": "text"}, 1
    content = json.dumps({**results, "stdout_visibility": "hidden"}, indent=1)
    write_atomically(root / "results" / "results.json", content.encode())
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))

"""Gradescope's door: `python -m rlgrader.doors.gradescope ASSIGNMENT /autograder`."""

import json
import sys
import traceback
from pathlib import Path
from typing import Any

from rlcourse.course import Course
from rlcourse.files import write_atomically
from rlgrader.grade import Grade, waiting_note
from rlgrader.grader import open_grader


def results_of(grade: Grade) -> dict[str, Any]:
    tests = [
        {
            "name": mark.name,
            "score": mark.score,
            "max_score": mark.max_score,
            "status": "passed" if mark.verdict.passed else "failed",
            "output": mark.verdict.message,
            "output_format": "text",
            "visibility": "visible",
        }
        for mark in grade.marks
    ]
    leaderboard = [
        {"name": f"{mark.name}: mean return", "value": round(mark.mean_return, 1), "order": "desc"}
        for mark in grade.marks
        if mark.mean_return is not None
    ]
    notes = ["This submission could not be graded."] * (grade.status == "not gradable") + list(grade.notes)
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
        message = (
            "The autograder failed. This is not your fault, and not a grade: please tell your instructor."
        )
        results, status = {"output": message, "output_format": "text"}, 1
    content = json.dumps({**results, "stdout_visibility": "hidden"}, indent=1)
    write_atomically(root / "results" / "results.json", content.encode())
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))

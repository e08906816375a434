"""The files that people take from an assignment's folder. Each appears whole, and no grade is ever lost."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import psutil

from rlcourse.errors import CourseError
from rlcourse.storage import write_atomically
from rlgrader.classroom.entries import printable
from rlgrader.classroom.final import Result
from rlgrader.classroom.grade_files import grade_json, grade_table
from rlgrader.classroom.gradebooks.update import GradebookUpdate
from rlgrader.classroom.pages.rendering import SIGNATURE
from rlgrader.classroom.store import GRADED, GRADES, HISTORY
from rlgrader.classroom.tables import shown

TABLE, GRADEBOOK, REPORT, SUGGESTED_IDS = "grades.csv", "gradebook.csv", "report.html", "suggested-ids.csv"
FEEDBACK, CACHE = "feedback", ".cache"


@dataclass(frozen=True)
class Change:
    student: str
    before: str
    after: str
    exercises: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outputs:
    folder: Path

    def prepare(self, inputs: Sequence[Path]) -> None:
        for given in inputs:
            ours = (GRADES, TABLE, GRADEBOOK, REPORT, SUGGESTED_IDS, FEEDBACK, CACHE, GRADED)
            if any(given.resolve().is_relative_to(self.folder.resolve() / name) for name in ours):
                raise CourseError(f"This run would write over {given}: move it, or give another --out.")
        if (self.folder / REPORT).exists() and not is_ours(self.folder / REPORT):
            raise CourseError(
                f"This run would write over {self.folder / REPORT}: move it, or give another --out."
            )
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for partial in self.folder.rglob(".*.partial"):  # From a run that was killed as it wrote.
            writer = partial.suffixes[-2][1:] if len(partial.suffixes) > 1 else ""
            if writer.isdecimal() and not psutil.pid_exists(int(writer)):
                partial.unlink()

    @cached_property
    def previous(self) -> dict[str, dict[str, Any]]:
        """The last finished run's `grades.json`, by student."""
        try:
            return {
                row["id"] or row["student"]: row for row in json.loads((self.folder / GRADES).read_bytes())
            }
        except (FileNotFoundError, ValueError, LookupError, TypeError):  # A damaged one goes to the history.
            return {}

    def changes(self, assignment: str, results: Sequence[Result]) -> list[Change]:
        """What differs from the last finished run, if there was one."""
        before, changes = dict(self.previous), []
        for new in (grade_json(assignment, result) for result in results) if before else ():
            old = before.pop(new["id"] or new["student"], None)
            if old is None:
                changes.append(Change(new["student"], "not there", standing(new)))
                continue
            scores = {one["name"]: one["score"] for one in old["exercises"]}
            moved = tuple(one["name"] for one in new["exercises"] if one["score"] != scores.get(one["name"]))
            if moved or standing(old) != standing(new):
                compared = old["status"] == new["status"]
                changes.append(Change(new["student"], standing(old), standing(new), moved * compared))
        return changes + [
            Change(printable(old["student"]), standing(old), "not there") for old in before.values()
        ]

    def has_fuller_page(self, result: Result, changes: Sequence[Change]) -> bool:
        """A record that was made from a `grades.json` lacks the student's work. Their page has it, and still holds."""
        if result.record.fingerprint or not (self.folder / FEEDBACK / result.student.page).exists():
            return False
        return all(change.student != result.student.name for change in changes)

    def write(
        self,
        assignment: str,
        results: Sequence[Result],
        pages: Mapping[str, str],
        report: str,
        update: GradebookUpdate | None,
    ) -> Path | None:
        """Returns where the files that this replaces were put, since an instructor may have marked in them."""
        irreplaceable = {one.student.page for one in results if not one.record.fingerprint}
        contents: dict[str, bytes | None] = {
            **{f"{FEEDBACK}/{name}": page.encode(errors="replace") for name, page in pages.items()},
            REPORT: report.encode(errors="replace"),
            SUGGESTED_IDS: update.suggested_ids if update else None,
            GRADEBOOK: update.content if update else None,
            TABLE: grade_table(results),
            # It comes last, so a run that is killed before it still lists its changes when it is repeated.
            GRADES: msgspec.json.format(
                json.dumps([grade_json(assignment, one) for one in results]), indent=1
            ).encode(),
        }
        old = {name: (self.folder / name).read_bytes() for name in contents if (self.folder / name).exists()}
        if update is None and all(old.get(name) == contents[name] for name in (TABLE, GRADES)):
            del contents[GRADEBOOK], contents[SUGGESTED_IDS]  # An earlier run's still hold.
        changed = {name: content for name, content in contents.items() if content != old.get(name)}

        history = next(path for n in count(1) if not (path := self.folder / HISTORY / str(n)).exists())
        for name in changed.keys() & old.keys():
            if name in (GRADEBOOK, TABLE, GRADES, SUGGESTED_IDS) or Path(name).name in irreplaceable:
                write_atomically(history / name, old[name])
        current = {result.student.page for result in results}
        for page in (self.folder / FEEDBACK).glob("*.html"):
            if page.name not in current and is_ours(page):
                page.unlink()
        for name, content in changed.items():
            if content is None:
                (self.folder / name).unlink()
            else:
                write_atomically(self.folder / name, content)
        return history if history.exists() else None


def is_ours(page: Path) -> bool:
    return SIGNATURE.encode() in page.read_bytes()


def standing(grade: dict[str, Any]) -> str:
    """Format 1 has no final score: its score was final if no written points waited."""
    is_final = grade["status"] == "graded" and not grade["manual_points"]
    final = grade.get("final_score", grade["score"] if is_final else None)
    if final is not None:
        return shown(final)
    return (
        f"not final ({shown(grade['score'])} automatic)" if grade["status"] == "graded" else grade["status"]
    )

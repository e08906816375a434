"""Writing an assignment's output files. Each is written atomically, and replaced grades are kept in the history."""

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
        """Refuse to overwrite an input or someone else's report, and create the folder."""
        ours = (GRADES, TABLE, GRADEBOOK, REPORT, SUGGESTED_IDS, FEEDBACK, CACHE, GRADED)
        for given in inputs:
            if any(given.resolve().is_relative_to(self.folder.resolve() / name) for name in ours):
                raise CourseError(f"This run would write over {given}: move it, or give another --out.")
        if (report := self.folder / REPORT).exists() and not is_ours(report):
            raise CourseError(f"This run would write over {report}: move it, or give another --out.")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for partial in self.folder.rglob(".*.partial"):  # From a run that was killed as it wrote.
            writer = partial.suffixes[-2][1:] if len(partial.suffixes) > 1 else ""
            if writer.isdecimal() and not psutil.pid_exists(int(writer)):
                partial.unlink()

    @cached_property
    def previous(self) -> dict[str, dict[str, Any]]:
        """The last finished run's `grades.json`, by student."""
        try:
            rows = json.loads((self.folder / GRADES).read_bytes())
            return {row["id"] or row["student"]: row for row in rows}
        except (FileNotFoundError, ValueError, LookupError, TypeError):  # A damaged one goes to the history.
            return {}

    def changes(self, assignment: str, results: Sequence[Result]) -> list[Change]:
        """What differs from the last finished run, if there was one."""
        before, changes = dict(self.previous), []
        for new in (grade_json(assignment, result) for result in results) if before else ():
            old = before.pop(new["id"] or new["student"], None)
            if old is None:
                changes.append(Change(new["student"], "not there", grade_label(new)))
                continue
            scores = {one["name"]: one["score"] for one in old["exercises"]}
            moved = tuple(one["name"] for one in new["exercises"] if one["score"] != scores.get(one["name"]))
            if moved or grade_label(old) != grade_label(new):
                exercises = moved if old["status"] == new["status"] else ()
                changes.append(Change(new["student"], grade_label(old), grade_label(new), exercises))
        gone = [Change(printable(old["student"]), grade_label(old), "not there") for old in before.values()]
        return changes + gone

    def has_fuller_page(self, result: Result, changes: Sequence[Change]) -> bool:
        """Whether to keep the page: a record from an old `grades.json` lacks the work that the page shows."""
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
        """Return the folder that replaced files were saved in, if any. An instructor may have typed marks in them."""
        irreplaceable = {one.student.page for one in results if not one.record.fingerprint}
        grades = json.dumps([grade_json(assignment, one) for one in results])
        contents: dict[str, bytes | None] = {
            **{f"{FEEDBACK}/{name}": page.encode(errors="replace") for name, page in pages.items()},
            REPORT: report.encode(errors="replace"),
            SUGGESTED_IDS: update.suggested_ids if update else None,
            GRADEBOOK: update.content if update else None,
            TABLE: grade_table(results),
            # Written last, so that repeating a run that was killed still lists its changes.
            GRADES: msgspec.json.format(grades, indent=1).encode(),
        }
        old = {name: (self.folder / name).read_bytes() for name in contents if (self.folder / name).exists()}
        if update is None and all(old.get(name) == contents[name] for name in (TABLE, GRADES)):
            del contents[GRADEBOOK], contents[SUGGESTED_IDS]  # No grade changed, so the old ones stay.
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


def grade_label(grade: dict[str, Any]) -> str:
    """A grade in a few words. Format 1 has no final score: its score was final unless marks were awaited."""
    is_graded = grade["status"] == "graded"
    final = grade.get("final_score", grade["score"] if is_graded and not grade["manual_points"] else None)
    if final is not None:
        return shown(final)
    return f"not final ({shown(grade['score'])} automatic)" if is_graded else grade["status"]

"""Blackboard's and Brightspace's downloads, which hold every attempt of every student."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timezone

from rlcourse.errors import CourseError
from rlgrader.classroom.downloads.tree import GRADED, NOTEBOOK, Node, Split, holds
from rlgrader.classroom.entries import Entry, Student, System, printable
from rlgrader.course.times import time_or_none
from rlgrader.intake.unpacking import Part

# `<title>_<user name>_attempt_<time>_<file>`, beside a receipt that ends in `<time>.txt`. "attempt" is translated.
BLACKBOARD = re.compile(r"(.+?_.+?)_[^\W\d_]+_([0-9]{4}(?:-[0-9]{2}){5})(?:_(.+)|\.txt)", re.DOTALL)
RECEIPT = re.compile(r"[^:\n]*: *(.*?) *\(([^()\n]+)\)\s*")  # Its first line: `Name: <name> (<user name>)`.
# `<user id>-<assignment id> - <name> - <date> <time>`: a folder, or a file whose own name follows.
BRIGHTSPACE = re.compile(
    r"([0-9]+)-[0-9]+ ?- (.+?) ?- ((?:(?! - ).)*?[0-9]{4}(?:(?! - ).)*?),? ([0-9]{1,2})[:_h]?([0-9]{2})"
    r"(\s?[AP]\.?M\.?)?(?: ?- (.+)|(\.\w+)| ?\([0-9]+\))?",
    re.DOTALL | re.IGNORECASE,
)
BRIGHTSPACE_INDEX = "index.html"


@dataclass(frozen=True)
class Upload:
    student: Student
    time: datetime
    parts: tuple[Part, ...]


def latest_attempts(uploads: Iterable[Upload], system: System) -> list[Entry]:
    """Each student's last attempt that has a notebook, with any results or modules that they sent after it."""
    by_student = defaultdict(list)
    for upload in sorted(uploads, key=lambda upload: upload.time):
        by_student[upload.student.id].append(upload)
    entries = []
    for own in by_student.values():
        start = max((one.time for one in own if holds(one.parts, NOTEBOOK)), default=own[0].time)
        counted = [one for one in own if one.time >= start and holds(one.parts, GRADED)] or own
        parts = tuple(replace(part, order=sequence_of(one.time)) for one in counted for part in one.parts)
        last = counted[-1]
        entries.append(Entry((last.student,), parts, system, None, last.time, sequence_of(last.time)))
    return entries


def sequence_of(time: datetime) -> int:
    return int(time.replace(tzinfo=timezone.utc).timestamp())


def blackboard_entries(nodes: Sequence[Node], known_ids: Collection[str]) -> Split:
    found = {node.name: (node, match) for node in nodes if (match := BLACKBOARD.fullmatch(node.name))}
    if 2 * len(found) <= len(nodes):
        return [], list(nodes)
    # A title and a user name may both hold underscores. Receipts and `known_ids` show where the title ends.
    receipts = {
        match[1]: Student(*line.groups())
        for node, match in found.values()
        if not (match[3] or node.is_folder) and (line := RECEIPT.fullmatch(first_line(node)))
    }
    starts = {match[1] for _, match in found.values()}
    shared = os.path.commonprefix(list(starts)).rfind("_") + 1  # noqa: RUF071 - They are not paths.
    if not shared:
        raise CourseError("These Blackboard files are of several assignments: give each a folder of its own.")

    def student_of(start: str) -> Student:
        if start in receipts and start.endswith(f"_{receipts[start].id}"):
            return receipts[start]
        ends = (start[index + 1 :] for index in range(shared) if start[index] == "_")
        user = next((end for end in ends if end in known_ids), start[shared:])
        return Student(user, user)

    uploads = [
        Upload(student_of(match[1]), blackboard_time(match), node.parts(match[3]) if match[3] else ())
        for node, match in found.values()
    ]
    return latest_attempts(uploads, "Blackboard"), [node for node in nodes if node.name not in found]


def first_line(node: Node) -> str:
    return node.read()[:500].decode(errors="replace").partition("\n")[0]


def blackboard_time(match: re.Match[str]) -> datetime:
    try:
        return datetime.strptime(match[2], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        raise CourseError(f"The time in {printable(match[0])} does not exist: download it again.") from None


def brightspace_entries(nodes: Sequence[Node]) -> Split:
    uploads, others = [], []
    for node in nodes:
        if not (match := BRIGHTSPACE.fullmatch(node.name)):
            if node.name != BRIGHTSPACE_INDEX:
                others.append(node)
            continue
        id, name, date, hour, minute, half, file, suffix = match.groups()
        time = time_or_none(f"{date} {hour}:{minute}{half or ''}")
        if time is None:
            raise CourseError(
                f"The date in {printable(node.name)} cannot be read for certain, and it decides which attempt counts:"
                " set your Brightspace account to English, and download again."
            )
        uploads.append(Upload(Student(name, id), time, node.parts(file or (suffix and f"upload{suffix}"))))
    return latest_attempts(uploads, "Brightspace"), others

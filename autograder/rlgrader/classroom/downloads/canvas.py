"""Canvas's download: `<name>[_LATE]_<user id>_<attachment id>_<original name>`, all in one folder."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median

from rlgrader.classroom.downloads.tree import NOTEBOOK, Node, Split, holds
from rlgrader.classroom.entries import Entry, Student

ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]{5})_([0-9]{1,18})_(.+)", re.DOTALL)
# A text or a link that was typed into Canvas has no attachment.
IDS = re.compile(r"(?=_([1-9][0-9]*)_(?:([1-9][0-9]{0,17})_(.+)|((?:text|link)\.html)$))", re.DOTALL)


@dataclass(frozen=True)
class Reading:
    student: Student
    late: bool
    attachment: int
    original: str


def readings(file: str) -> list[Reading]:
    """Every way to parse a file name, leftmost first. The student's name and the original name may hold numbers."""
    if anonymous := ANONYMOUS.fullmatch(file):
        late, code, attachment, original = anonymous.groups()
        return [Reading(Student(f"anon_{code}", f"anon_{code}"), bool(late), int(attachment), original)]
    found = []
    for ids in IDS.finditer(file):
        before = file[: ids.start()]
        name = re.sub("(^|_)LATE$", "", before)
        student = Student(name or ids[1], ids[1])
        found.append(Reading(student, name != before, int(ids[2] or 0), ids[3] or ids[4]))
    return found


def canvas_entries(nodes: Sequence[Node], known_ids: Collection[str]) -> Split:
    options = [(node, [] if node.is_folder else readings(node.name)) for node in nodes]
    named = [(node, found) for node, found in options if found]
    if 2 * len(named) <= len(nodes):
        return [], list(nodes)
    typical = median(max(reading.attachment for reading in found) for _, found in named)

    def unlikeliness(reading: Reading) -> tuple[bool, bool]:
        """Attachments are numbered in sequence, so one assignment's numbers are close together.

        Of equally good readings the leftmost wins, since students choose only the original name.
        """
        in_sequence = typical / 2 <= reading.attachment <= 2 * typical or reading.attachment == 0
        return reading.student.id not in known_ids, not in_sequence

    files = defaultdict(list)
    for node, found in named:
        reading = min(found, key=unlikeliness)
        files[reading.student].append((node, reading))
    if len({student.id for student in files}) < len(files):  # `ann_2025_1_hw.ipynb`, `ben_2025_1_hw.ipynb`.
        return [], list(nodes)
    entries = []
    for student, own in files.items():
        parts = tuple(part for node, one in own for part in node.parts(one.original, one.attachment))
        late, sequence = any(one.late for _, one in own), max(one.attachment for _, one in own)
        entries.append(Entry((student,), parts, "Canvas", late, sequence=sequence))
    # `hw_1_20270001_a.ipynb` and `hw_1_20270002_b.ipynb` are by two students, not by one who is called hw.
    one_name = len({student.name for student in files}) == 1
    notebooks = sum(holds([part], NOTEBOOK) for entry in entries for part in entry.parts)
    if one_name and notebooks >= 2 * len(entries) and not any(is_certain(one, known_ids) for one in entries):
        return [], list(nodes)
    return entries, [node for node, found in options if not found]


def is_certain(entry: Entry, known_ids: Collection[str]) -> bool:
    """Whether there is better evidence of Canvas than numbers between underscores in a name."""
    return entry.late or entry.students[0].id in known_ids or entry.students[0].id.startswith("anon_")

"""Moodle's download: `<name>_<number>_assignsubmission_file/<file>`, or all of that as one file's name.

The number is a participant's id or, in a group assignment, the group's. The default group has none.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from rlgrader.classroom.downloads.tree import Node, Split
from rlgrader.classroom.entries import Entry, Student
from rlgrader.intake.unpacking import Part

NAME = re.compile(r"(.*?)(?:_([0-9]+))?_assignsubmission_[a-z]+(?:_(.*))?", re.DOTALL)


def moodle_entries(nodes: Sequence[Node]) -> Split:
    parts: dict[Student, list[Part]] = defaultdict(list)
    others = []
    for node in nodes:
        if match := NAME.fullmatch(node.name):
            parts[Student(match[1], match[2] or "")] += node.parts(match[3] or None)
        else:
            others.append(node)
    return [Entry((student,), tuple(own), "Moodle") for student, own in parts.items()], others

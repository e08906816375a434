"""Groups that a download does not show: Canvas names only the member who uploaded."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rlcourse.errors import CourseError
from rlgrader.classroom.entries import Entry, Student, plain_id
from rlgrader.classroom.tables import Table, tidy

GROUP, MEMBER = ("group_name", "group"), ("canvas_user_id", "id", "student")
NAMED_FOR_GROUPS = ("folder", "Blackboard", "Brightspace")  # Here an entry may be named after its group.


def in_groups(entries: Sequence[Entry], path: Path) -> list[Entry]:
    """One entry for each group in the file, with all of its members and all that any of them handed in."""
    groups = read_groups(path)
    group_of = {plain_id(member.id): group for group, members in groups.items() for member in members}
    alone: list[Entry] = []
    handed_in: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        keys = [plain_id(key) for student in entry.students for key in student.ids]
        group = next((group_of[key] for key in keys if key in group_of), None)
        if group is None and entry.system in NAMED_FOR_GROUPS:
            group = next((key for key in (*keys, plain_id(entry.name)) if key in groups), None)
        (alone if group is None else handed_in[group]).append(entry)
    if not handed_in:
        raise CourseError(f"No id in {path.name} is that of anyone who handed in: is it this class's?")
    return alone + [joined(own, groups[group]) for group, own in handed_in.items()]


def in_earlier_groups(entries: Sequence[Entry], earlier: Sequence[Entry]) -> list[Entry]:
    """Reuse the groups of an earlier run, when no file of groups is given."""
    members = {(old.system, one.id or one.name): old.students for old in earlier for one in old.listed_as}
    alone: list[Entry] = []
    groups: dict[tuple[Student, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        group = members.get((entry.system, entry.students[0].id or entry.students[0].name))
        (groups[group] if group else alone).append(entry)
    return alone + [joined(own, group) for group, own in groups.items()]


def joined(entries: Sequence[Entry], members: Sequence[Student]) -> Entry:
    """Merge a group's entries. Gradescope and Moodle name the members too, so add any that `members` lacks."""
    listed = {plain_id(id) for member in members for id in member.ids}
    with_members = [entry for entry in entries if entry.system == "Gradescope" or entry.listed_as]
    named = (student for entry in with_members for student in entry.students)
    others = [student for student in named if listed.isdisjoint(map(plain_id, student.ids))]
    lateness = [entry.late for entry in entries if entry.late is not None]
    return replace(
        entries[0],
        students=(*members, *others),
        parts=tuple(part for entry in entries for part in entry.parts),
        late=any(lateness) if lateness else None,
        submitted_at=max(filter(None, (entry.submitted_at for entry in entries)), default=None),
        sequence=max(entry.sequence for entry in entries),
        listed_as=tuple(one for entry in entries for one in entry.listed_as or entry.students),
    )


def read_groups(path: Path) -> dict[str, list[Student]]:
    expected = "Canvas's export of a group set, or a table of `group` and `id`"
    table, (group, member) = Table.with_columns(path, (GROUP, MEMBER), expected)
    name = (table.columns("name") or [member])[0]
    groups: dict[str, list[Student]] = defaultdict(list)
    seen: dict[str, str] = {}
    for row in table.rows:
        id, title = row[member].strip(), plain_id(tidy(row[group]))
        if id and title and id not in seen:
            groups[title].append(Student(row[name].strip() or id, id))
        if id and title and seen.setdefault(id, title) != title:
            raise CourseError(f"In {path.name}, {id} is in two groups: {seen[id]} and {title}.")
    return dict(groups)

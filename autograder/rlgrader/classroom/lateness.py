"""How late each student was, and how many of those days their free days cover."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from rlgrader.classroom.decisions import EXTENSIONS, Extension
from rlgrader.classroom.entries import Entry, Student, plain_id
from rlgrader.course.rules import Rules


@dataclass(frozen=True)
class Lateness:
    late: bool | None = None  # None if nothing says.
    days: int | None = None  # None if the time is not known.
    free_days: int = 0  # Of those.
    handed_in: datetime | None = None
    extended_to: datetime | None = None
    reason: str = ""  # For the extension.
    unsettled: str = ""  # What keeps the penalty from being worked out.


@dataclass(frozen=True)
class Deadline:
    """One assignment's, with all that was handed in for it."""

    assignment: str
    due: datetime | None
    entries: Sequence[Entry]
    extensions: Mapping[str, Sequence[Extension]]  # By the key of the student.


def lateness_of(entry: Entry, deadline: Deadline, rules: Rules) -> Lateness:
    """A group hands in together, so it has the longest extension of any member."""

    def local(time: datetime) -> datetime:
        """Days are counted on the clock, so that one in which summer time ends is still one day."""
        return time.replace(tzinfo=time.tzinfo or rules.zone).astimezone(rules.zone)

    rows = [one for student in entry.students for one in deadline.extensions.get(student.key, ())]
    due = deadline.due and local(deadline.due)
    granted = [local(time) for time in (entry.extended_to, *(one.due for one in rows)) if time]
    granted += [due + one.extra for one in rows if due and one.extra]
    extended_to = max(granted, default=None)
    times = {local(one.handed_in) for one in rows if one.handed_in}
    handed_in = max(times, default=entry.submitted_at and local(entry.submitted_at))
    reason = " ".join(dict.fromkeys(one.reason for one in rows if one.reason))
    lateness = Lateness(entry.late, None, 0, handed_in, extended_to, reason)

    if handed_in and (limit := extended_to or due):
        over = handed_in - limit
        is_late = over > timedelta(minutes=rules.late.grace_minutes)
        lateness = replace(lateness, late=is_late, days=math.ceil(over / timedelta(1)) if is_late else 0)
    if not rules.late.percent_per_day:
        return lateness
    if len(times) > 1:
        return replace(lateness, unsettled=f"{EXTENSIONS} has two times of handing in.")
    if due and not handed_in and entry.system == "Moodle" and not entry.in_worksheet:
        return replace(
            lateness, unsettled="Moodle's download has no times: pass its worksheet as --gradebook."
        )
    # Canvas gives no times, and has a late policy of its own, which must not be added to.
    if due and lateness.late and lateness.days is None and entry.system != "Canvas":
        return replace(
            lateness, unsettled=f"It is late, but the download has no time: enter it in {EXTENSIONS}."
        )
    return lateness


def term_id(student: Student, entry: Entry) -> str:
    """What a student is known by in every assignment, if anything. Moodle numbers them anew each time."""
    is_passing = entry.system == "Moodle" or student.id.startswith("anon_")
    return plain_id(student.email if is_passing else student.ids[0])


def lateness_by_student(
    deadline: Deadline, rules: Rules, others: Callable[[], Sequence[Deadline]]
) -> dict[str, Lateness]:
    """By key. Free days are spent in the order of the due dates, so the `others` are asked for if anyone needs one."""
    own = {
        student: (term_id(student, entry), lateness)
        for entry in deadline.entries
        for lateness in [lateness_of(entry, deadline, rules)]
        for student in entry.students
    }
    if not (rules.late.free_days and deadline.due and any(lateness.days for _, lateness in own.values())):
        return {student.key: lateness for student, (_, lateness) in own.items()}

    place = deadline.due, deadline.assignment
    earlier = [one for one in others() if one.due and (one.due, one.assignment) < place]
    expected = {name for name, due in rules.due.items() if (due, name) < place}
    counts = Counter(one.assignment for one in earlier)
    obstacles = [
        f"{name} was due earlier, and is not graded beside this" for name in sorted(expected - set(counts))
    ]
    obstacles += [
        f"{name} is graded in two folders beside this" for name, count in counts.items() if count > 1
    ]
    spent, unsettled = Counter[str](), {}
    for one in earlier:
        for entry in one.entries:
            lateness = lateness_of(entry, one, rules)
            for id in (term_id(student, entry) for student in entry.students):
                spent[id] += lateness.days or 0
                if lateness.unsettled or (lateness.days and not id):
                    unsettled[id] = f"the late days of {one.assignment} are not settled"

    def with_free_days(id: str, lateness: Lateness) -> Lateness:
        if not lateness.days:
            return lateness
        unknown = ["nothing links this student to other weeks, as an address in the worksheet does"] * (
            not id
        )
        for cause in (*obstacles, *unknown, *filter(None, [unsettled.get(id), unsettled.get("")])):
            return replace(lateness, unsettled=f"Free days cannot be counted: {cause}.")
        return replace(lateness, free_days=min(lateness.days, max(rules.late.free_days - spent[id], 0)))

    return {student.key: with_free_days(*pair) for student, pair in own.items()}

"""How late each student was, and how many of those days their free days cover."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from rlgrader.classroom.decisions import EXTENSIONS, Extension
from rlgrader.classroom.entries import Entry, Student, plain_id
from rlgrader.course.rules import Rules

NO_TERM_ID = "nothing links this student to other weeks, as an address in the worksheet does"


@dataclass(frozen=True)
class Lateness:
    late: bool | None = None  # None if unknown.
    days: int | None = None  # None if the time is not known.
    free_days: int = 0  # How many of the late days are free.
    handed_in: datetime | None = None
    extended_to: datetime | None = None
    reason: str = ""  # For the extension.
    unsettled: str = ""  # Why the penalty cannot be worked out, if it cannot.


@dataclass(frozen=True)
class Deadline:
    """One assignment's due date, with its submissions and extensions."""

    assignment: str
    due: datetime | None
    entries: Sequence[Entry]
    extensions: Mapping[str, Sequence[Extension]]  # By the key of the student.


def lateness_of(entry: Entry, deadline: Deadline, rules: Rules) -> Lateness:
    """A group hands in together, so it has the longest extension of any member."""

    def local(time: datetime) -> datetime:
        """Days are counted in local clock time, so the day on which summer time ends is still one day."""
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
    unsettled = ""
    if len(times) > 1:
        unsettled = f"{EXTENSIONS} has two times of handing in."
    elif due and not handed_in and entry.system == "Moodle" and not entry.in_worksheet:
        unsettled = "Moodle's download has no times: pass its worksheet as --gradebook."
    # Canvas gives no times and applies its own late penalty, so ours must not be added.
    elif due and lateness.late and lateness.days is None and entry.system != "Canvas":
        unsettled = f"It is late, but the download has no time: enter it in {EXTENSIONS}."
    return replace(lateness, unsettled=unsettled)


def term_id(student: Student, entry: Entry) -> str:
    """An id that is the same in every assignment, or "". Moodle's and anonymous ids change each time."""
    is_temporary = entry.system == "Moodle" or student.id.startswith("anon_")
    return plain_id(student.email if is_temporary else student.ids[0])


def lateness_by_student(
    deadline: Deadline, rules: Rules, others: Callable[[], Sequence[Deadline]]
) -> dict[str, Lateness]:
    """By student key. Free days are spent in order of due date, so `others` is called if anyone is late."""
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
    missing, twice = sorted(expected - set(counts)), [name for name in counts if counts[name] > 1]
    obstacles = [f"{name} was due earlier, and is not graded beside this" for name in missing]
    obstacles += [f"{name} is graded in two folders beside this" for name in twice]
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
        causes = [*obstacles, None if id else NO_TERM_ID, unsettled.get(id), unsettled.get("")]
        if cause := next(filter(None, causes), None):
            return replace(lateness, unsettled=f"Free days cannot be counted: {cause}.")
        return replace(lateness, free_days=min(lateness.days, max(rules.late.free_days - spent[id], 0)))

    return {student.key: with_free_days(*pair) for student, pair in own.items()}

"""The final grade, as a pure function of scores, marks, overrides, lateness and the course's rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rlgrader.classroom.decisions import BONUS, OVERRIDES, TOTAL, Decision, Decisions
from rlgrader.classroom.entries import Student
from rlgrader.classroom.lateness import Lateness
from rlgrader.classroom.records import Record
from rlgrader.classroom.tables import shown
from rlgrader.course.rules import LateRule
from rlgrader.grading.grade import waiting_note

FOR_THE_STAFF = "The teaching staff have something to settle first."


@dataclass(frozen=True)
class Item:
    """An exercise, a written answer or the total."""

    score: float | None  # None while it waits for a person.
    max_score: float
    comment: str = ""
    change: str = ""  # How a person changed it, and why.
    problem: str = ""  # For the staff.


@dataclass(frozen=True)
class Final:
    score: float | None  # None until everything is marked and settled.
    max_score: float
    items: dict[str, Item]  # The exercises, and then the questions.
    lateness: Lateness
    penalty: float
    why: tuple[str, ...]  # What the student is told of changes, lateness and waiting.
    problems: tuple[str, ...]  # What the staff must settle.
    comments: tuple[str, ...] = ()  # Comments on cells that are not among the items.
    is_overridden: bool = False  # Whether any override applies to this student.

    @property
    def unmarked(self) -> float:
        """The points that nobody has given yet."""
        return sum(item.max_score for item in self.items.values() if item.score is None)

    def held(self, problem: str) -> "Final":
        return replace(self, score=None, why=(*self.why, FOR_THE_STAFF), problems=(*self.problems, problem))

    def replaced(self, score: float, reason: str) -> "Final":
        return replace(self, score=score, why=(*self.why, change_of("The total", self.score, score, reason)))


@dataclass(frozen=True)
class Result:
    """All that the outputs show of one student."""

    student: Student
    record: Record
    final: Final


def finalise(
    student: Student,
    record: Record,
    questions: Mapping[str, float],
    decisions: Decisions,
    lateness: Lateness,
    rule: LateRule,
) -> Final:
    """Marks and overrides of an item apply to the whole group. A bonus or a new total applies to one student."""
    members = [member.key for member in record.entry.students]
    marks = [one for key in members for one in decisions.marks.get(key, ())]
    overrides = [one for key in members for one in decisions.overrides.get(key, ())]
    own = [*decisions.marks.get(student.key, ()), *decisions.overrides.get(student.key, ())]

    is_fault = record.score is None
    items = {one.name: Item(None if is_fault else one.score, one.max_score) for one in record.exercises}
    items |= {name: Item(None if points else 0.0, points) for name, points in questions.items()}
    for name, item in items.items():
        item = marked(name, item, [one for one in marks if one.item == name], record)
        items[name] = overridden(name, item, [one for one in overrides if one.item == name])
    bonuses = [one for one in own if one.item == BONUS]
    why = [item.change for item in items.values() if item.change]
    why += [f"A bonus of {shown(one.points or 0)}: {one.comment}" for one in bonuses]
    problems = list(filter(None, [*(item.problem for item in items.values()), lateness.unsettled]))

    max_score = sum(item.max_score for item in items.values())
    earned = sum(item.score or 0 for item in items.values()) + sum(one.points or 0 for one in bonuses)
    penalty = penalty_for(lateness, rule, max_score, decisions.penalties.get(student.key, 0))
    penalty = min(penalty, max(earned, 0))
    why += about_lateness(lateness, penalty, rule, record)
    waiting = waiting_for(record, items, questions, problems)

    total = Item(None if waiting else round(earned - penalty, 2), max_score)
    total = overridden("The total", total, [one for one in own if one.item == TOTAL])
    if total.problem:
        waiting, problems = [*waiting, FOR_THE_STAFF], [*problems, total.problem]
    elif total.change:
        waiting, problems = [], []
        why.append(total.change)
    comments = tuple(f"{one.item}: {one.comment}" for one in marks if one.item not in (*items, BONUS))
    is_overridden = any(one.item not in (TOTAL, BONUS) or one in own for one in overrides)
    reasons, penalty = tuple(dict.fromkeys([*why, *waiting])), round(penalty, 2)
    return Final(
        total.score, max_score, items, lateness, penalty, reasons, tuple(problems), comments, is_overridden
    )


def marked(name: str, item: Item, marks: Sequence[Decision], record: Record) -> Item:
    current = [one for one in marks if one.is_for(record.answers)]
    item = replace(item, comment=comments_of(current))
    given = [one for one in current if one.points is not None]
    if not item.max_score:
        return item
    if len({one.points for one in given}) > 1:
        problem = f"{conflict(given)} Have one of them changed, or decide it in {OVERRIDES}."
        return replace(item, score=None, problem=problem)
    if given:
        points, reason = given[0].points, item.comment or "Marked by hand."
        change = "" if item.score in (None, points) else change_of(f"`{name}`", item.score, points, reason)
        return replace(item, score=points, change=change)
    if outdated := [one.source for one in marks if one not in current and one.points is not None]:
        problem = f"`{name}` has changed since it was marked ({outdated[0]}): mark it again."
        return replace(item, problem=problem)
    return item


def overridden(name: str, item: Item, overrides: Sequence[Decision]) -> Item:
    if not overrides:
        return item
    if len({one.points for one in overrides}) > 1:
        return replace(item, score=None, problem=f"{conflict(overrides)} Delete all but one.")
    points, label = overrides[0].points, name if overrides[0].item == TOTAL else f"`{name}`"
    change = change_of(label, item.score, points, comments_of(overrides))
    return replace(item, score=points, change=change, problem="")


def comments_of(decisions: Sequence[Decision]) -> str:
    return "\n".join(dict.fromkeys(one.comment for one in decisions if one.comment))


def conflict(decisions: Sequence[Decision]) -> str:
    each = " and ".join(f"{shown(one.points or 0)} ({one.source})" for one in decisions)
    return f"`{decisions[0].item}` was given {each}."


def change_of(label: str, before: float | None, after: float | None, reason: str) -> str:
    how = "set" if before in (None, after) else f"changed from {shown(before or 0)}"
    return f"{label} was {how} to {shown(after or 0)}: {reason}"


def penalty_for(lateness: Lateness, rule: LateRule, max_score: float, nbgrader_penalty: float) -> float:
    if not rule.percent_per_day:
        return 0.0 if lateness.late is False else nbgrader_penalty
    charged = 0 if lateness.unsettled else (lateness.days or 0) - lateness.free_days
    return max_score * rule.percent_per_day / 100 * charged


def about_lateness(lateness: Lateness, penalty: float, rule: LateRule, record: Record) -> list[str]:
    lines = []
    if lateness.extended_to:
        reason = f": {lateness.reason}" if lateness.reason else "."
        lines.append(f"The deadline was extended to {lateness.extended_to:%Y-%m-%d %H:%M}{reason}")
    if lateness.days and (rule.percent_per_day or rule.free_days or penalty) and not lateness.unsettled:
        free = f", {lateness.free_days} of them free" if lateness.free_days else ""
        cost = f"{shown(penalty)} points off" if penalty else "no penalty"
        lines.append(f"Handed in {lateness.days} day{'s' * (lateness.days > 1)} late{free}: {cost}.")
    elif penalty:
        lines.append(f"Handed in late: {shown(penalty)} points off.")
    elif lateness.late and not lateness.unsettled:
        platform = "Canvas" if record.entry.system == "Canvas" else "The gradebook"
        lines.append(f"Handed in late. {platform} may apply a penalty of its own.")
    return lines


def waiting_for(
    record: Record, items: Mapping[str, Item], questions: Mapping[str, float], problems: Sequence[str]
) -> list[str]:
    """Why there is no final grade yet. Ungraded work gets one only once a person has given points for its code."""
    code = [items[one.name] for one in record.exercises]
    if record.status == "grader fault" and any(item.score is None for item in code):
        return ["The grader failed, which is not the student's fault."]
    if record.status == "not gradable" and not any(item.change for item in code):
        return ["The submission could not be graded."]
    unmarked = sum(points for name, points in questions.items() if items[name].score is None)
    return [waiting_note(unmarked)] * bool(unmarked) + [FOR_THE_STAFF] * bool(problems)

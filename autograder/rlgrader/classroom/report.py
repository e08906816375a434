"""The class report: how it went, what to teach again, and who needs a person."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median

from rlcourse.course import Assignment
from rlcourse.scoring.scorer import Mark
from rlgrader.classroom.gradebook import Filling
from rlgrader.classroom.outputs import Change
from rlgrader.classroom.pages import render
from rlgrader.classroom.records import Result
from rlgrader.classroom.similarity import Lead

BANDS = 10
LEADERS = 10


@dataclass(frozen=True)
class SharedMistake:
    exercise: str
    name: str
    message: str
    made_by: list[Result]


def report_page(
    assignment: Assignment,
    results: Sequence[Result],
    leads: Sequence[Lead],
    changes: Sequence[Change],
    filling: Filling | None,
) -> str:
    graded = [result for result in results if result.grade.status == "graded"]
    scores = [result.grade.score or 0.0 for result in graded]
    maximum = results[0].grade.max_score
    marks: dict[str, list[tuple[Result, Mark]]] = defaultdict(list)
    for result in graded:
        for mark in result.grade.marks:
            marks[mark.name].append((result, mark))
    bands = Counter(int(BANDS * score / (maximum or 1)) for score in scores)
    return render(
        "report.html",
        assignment=assignment.name,
        results=results,
        scores=scores,
        maximum=maximum,
        median=median(scores) if scores else None,
        mean=mean(scores) if scores else None,
        bands=[(band * maximum / BANDS, bands[band]) for band in range(BANDS + 1)],
        exercises={name: Counter(mark.verdict.status for _, mark in own) for name, own in marks.items()},
        mistakes=commonest_mistakes(graded),
        attention=[(result, reasons) for result in results if (reasons := needs_a_person(result))],
        leaderboards=[(one, leaders(marks[one.name])) for one in assignment.declaration.results],
        leads=leads,
        entries={result.entry.name: result.entry for result in results},
        changes=changes,
        filling=filling,
    )


def commonest_mistakes(results: Sequence[Result]) -> list[SharedMistake]:
    found: dict[tuple[str, str], SharedMistake] = {}
    for result in results:
        for mark in result.grade.marks:
            if name := mark.verdict.mistake:
                new = SharedMistake(mark.name, name, mark.verdict.explanation, [])
                found.setdefault((mark.name, name), new).made_by.append(result)
    return sorted(found.values(), key=lambda mistake: -len(mistake.made_by))


def needs_a_person(result: Result) -> list[str]:
    grade = result.grade
    if grade.status == "grader fault":
        return [f"The grader failed, so there is no score. {grade.notes[0].strip().splitlines()[-1]}"]
    if grade.status == "not gradable":
        return [f"Not gradable. {' '.join(grade.notes)}"]
    reasons = list(grade.doubts) if grade.score else [" ".join(["Earned nothing.", *grade.notes])]
    for mark in grade.marks:
        verdict = mark.verdict
        if verdict.reason == "stopped":
            reasons.append(f"`{mark.name}`: {verdict.explanation}")
        elif verdict.reason == "unearned result":
            reasons.append(f"`{mark.name}` is a trained agent without the code to train it. Whose is it?")
        elif verdict.hidden and not (verdict.passed or verdict.mistake):
            reasons.append(f"`{mark.name}` passes the public cases but not the hidden ones. Is it memorised?")
    return reasons


def leaders(marks: Sequence[tuple[Result, Mark]]) -> list[tuple[str, float]]:
    """The best agents, with a group as one."""
    means = {result.entry.name: mark.mean_return for result, mark in marks if mark.mean_return is not None}
    return sorted(means.items(), key=lambda pair: -pair[1])[:LEADERS]

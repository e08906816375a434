"""The class report: who needs help, what to teach again, and what the staff must settle."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median

from rlcourse.checks.declaration import TrainedResult
from rlcourse.course import Assignment
from rlgrader.classroom.final import Result
from rlgrader.classroom.gradebooks.update import GradebookUpdate
from rlgrader.classroom.outputs import Change
from rlgrader.classroom.pages.rendering import render
from rlgrader.classroom.store import Class
from rlgrader.course.questions import Question

BANDS = 10
LEADERS = 10
STRUGGLING = 0.6  # The share of the points below which a student needs help.


@dataclass(frozen=True)
class SharedMistake:
    exercise: str
    name: str
    message: str
    made_by: list[Result]


def report_page(
    assignment: Assignment,
    results: Sequence[Result],
    stored: Class,
    changes: Sequence[Change],
    update: GradebookUpdate | None,
    strays: Sequence[str],
) -> str:
    graded = [result for result in results if result.record.status == "graded"]
    finals = [result.final.score for result in results if result.final.score is not None]
    # Until most of the marking is done, the final grades say little about the class.
    are_final = 2 * len(finals) > len(graded)
    scores = finals if are_final else [result.record.score or 0.0 for result in graded]
    maximum = max((one.final.max_score if are_final else one.record.max_score for one in results), default=0)
    statuses: dict[str, Counter[str]] = defaultdict(Counter)
    for result in graded:
        for one in result.record.exercises:
            statuses[one.name][one.notice.status] += 1
    bands = Counter(min(int(BANDS * score / (maximum or 1)), BANDS) for score in scores)
    return render(
        "report.html",
        assignment=assignment.name,
        results=results,
        graded=len(graded),
        finals=len(finals),
        are_final=are_final,
        scores=scores,
        maximum=maximum,
        median=median(scores) if scores else None,
        mean=mean(scores) if scores else None,
        bands=[(band * maximum / BANDS, bands[band]) for band in range(BANDS + 1)],
        exercises=statuses,
        questions=[(one, marks_for(one, results)) for one in stored.questions if one.points],
        mistakes=commonest_mistakes(graded),
        attention=sorted(filter(needs_attention, results), key=share_earned),
        share_earned=share_earned,
        struggling=STRUGGLING,
        leaderboards=[(one, leaders(one, graded)) for one in assignment.declaration.results],
        leads=stored.leads,
        entries={result.record.entry.name: result.record.entry for result in results},
        changes=changes,
        update=update,
        strays=strays,
    )


def share_earned(result: Result) -> float:
    """The share earned of the points given so far. The late penalty is ignored: it says nothing of understanding."""
    items = [item for item in result.final.items.values() if item.score is not None]
    return sum(item.score or 0 for item in items) / (sum(item.max_score for item in items) or 1)


def needs_attention(result: Result) -> bool:
    return bool(result.record.concerns or result.final.problems) or share_earned(result) < STRUGGLING


def marks_for(question: Question, results: Sequence[Result]) -> list[float]:
    scores = (result.final.items[question.name].score for result in results)
    return [score for score in scores if score is not None]


def commonest_mistakes(results: Sequence[Result]) -> list[SharedMistake]:
    found: dict[tuple[str, str], SharedMistake] = {}
    for result in results:
        for one in result.record.exercises:
            if one.mistake:
                new = SharedMistake(one.name, one.mistake, one.explanation, [])
                found.setdefault((one.name, one.mistake), new).made_by.append(result)
    return sorted(found.values(), key=lambda mistake: -len(mistake.made_by))


def leaders(trained: TrainedResult, results: Sequence[Result]) -> list[tuple[str, float]]:
    """The names and mean returns of the best agents. A group is listed once."""
    means = {
        result.record.entry.name: one.mean_return
        for result in results
        for one in result.record.exercises
        if one.name == trained.name and one.mean_return is not None
    }
    return sorted(means.items(), key=lambda pair: -trained.place_on_scale(pair[1]))[:LEADERS]

"""Trying each mutant on the public and on the hidden cases."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from rlcourse.checks.answers import Answers
from rlcourse.checks.compare import same_outcome
from rlcourse.checks.declaration import Exercise
from rlcourse.checks.fixtures import Fixtures
from rlcourse.checks.outcome import run_cases
from rlcourse.errors import CourseError
from rlcourse.notebooks.time_limit import AVAILABLE, OutOfTime, TimeLimit
from rlgrader.course.private import EQUIVALENT_FILE, Private
from rlgrader.mutation.mutants import Mutant, Solution

SLOWDOWN = 10  # A mutant that takes this many times the solution's CPU time is taken never to end.
SPARE_SECONDS = 0.3


@dataclass
class MutationReport:
    assignment: str
    failed: int = 0  # On the public cases, and on the hidden ones too.
    endless: int = 0
    equivalent: int = 0
    survivors: dict[str, list[str]] = field(default_factory=dict)  # By name: which sets of cases it passes.
    needless: list[str] = field(default_factory=list)  # Listed as equivalent, but failing or gone.

    @property
    def sharp(self) -> bool:
        return not self.survivors and not self.needless

    def __str__(self) -> str:
        total = self.failed + self.endless + self.equivalent + len(self.survivors)
        lines = [
            f"{self.assignment}: {total} mutants, {self.failed} fail a check, {self.endless} never end,"
            f" {self.equivalent} are listed as equivalent, {len(self.survivors)} survive."
        ]
        sections = {f"Listed in {EQUIVALENT_FILE}, but failing a check or gone": self.needless}
        for name, passed in self.survivors.items():
            sections.setdefault(f"Passing the {' and the '.join(passed)} cases", []).append(name)
        for heading, names in sections.items():
            lines += [f"  {heading}:", *(f"    {name}" for name in names)] if names else []
        return "\n".join(lines)


def try_mutants(private: Private, only: Sequence[str] = ()) -> MutationReport:
    """`only` names the exercises whose solutions are mutated; by default, all are."""
    if not AVAILABLE:
        raise CourseError(
            "Mutants cannot be stopped in time on this system: run this on Linux, macOS or WSL."
        )
    chosen = {private.assignment.part(name).name for name in only}
    fixtures = {"public": private.assignment.public, "hidden": private.hidden}
    solution, listed = Solution(private), equivalents(private)
    report = MutationReport(private.assignment.name)
    limits = {one.name: time_limit(solution, one, private.hidden) for one in solution.declaration.exercises}

    for mutant in solution.mutants():
        if chosen and chosen.isdisjoint(exercise.name for exercise in mutant.exercises):
            continue
        try:
            with TimeLimit(sum(limits[exercise.name] for exercise in mutant.exercises)):
                passed = [kind for kind, cases in fixtures.items() if survives(solution, mutant, cases)]
        except OutOfTime:
            report.endless += 1
            continue
        if not passed:
            report.failed += 1
        elif len(passed) == len(fixtures) and listed.pop(spelling(mutant.name), ""):
            report.equivalent += 1
        else:
            report.survivors[mutant.name] = passed
    report.needless = [] if chosen else list(listed.values())
    return report


def survives(solution: Solution, mutant: Mutant, fixtures: Fixtures) -> bool:
    answers = solution.answers(mutant)
    return all(passes(exercise, answers, fixtures) for exercise in mutant.exercises)


def passes(exercise: Exercise, answers: Answers, fixtures: Fixtures) -> bool:
    """The same result as `judge`, but faster: it stops as soon as no accepted convention matches."""
    key = fixtures.keys[exercise.name]
    matching = key.accepted
    for index, case in enumerate(key.cases):
        (outcome,) = run_cases(exercise, answers, [case])
        matching = [one for one in matching if same_outcome(one[index], outcome, exercise.tolerances)]
        if not matching:
            return False
    return True


def time_limit(solution: Solution, exercise: Exercise, fixtures: Fixtures) -> float:
    start = time.process_time()
    if not passes(exercise, solution.answers(), fixtures):
        raise CourseError(f"The solution of {exercise.name} fails its own cases: run `rlgrader build`.")
    return SPARE_SECONDS + SLOWDOWN * (time.process_time() - start)


def equivalents(private: Private) -> dict[str, str]:
    """The mutants that the author lists as right answers. Each paragraph has a `#` reason and then names."""
    path = private.folder / EQUIVALENT_FILE
    names = []
    for paragraph in re.split(r"\n\s*\n", path.read_text("utf-8-sig").strip()) if path.exists() else []:
        lines = [line.strip() for line in paragraph.splitlines()]
        if lines and not lines[0].startswith("#"):
            advice = "put a line starting with # above it"
            raise CourseError(f"{path} gives no reason for `{lines[0]}`: {advice}.")
        names += [line for line in lines if not line.startswith("#")]
    return {spelling(name): name for name in names}


def spelling(name: str) -> str:
    """The name without brackets and spaces, which versions of Python print differently."""
    return re.sub(r"[() ]", "", name)

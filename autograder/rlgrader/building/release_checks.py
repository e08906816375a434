"""Trying the release as students get it: blank, it must earn nothing, and solved, it must pass its plain tests."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from rlcourse.checks.fixtures import Fixtures
from rlcourse.checks.judging import judge
from rlcourse.checks.loading import load_definitions
from rlcourse.checks.outcome import Outcome, run_cases
from rlcourse.checks.plain_tests import key_of, plain_test
from rlcourse.notebooks.notebook import Cell
from rlgrader.course.private import Private


def release_problems(private: Private, release: Sequence[Cell], hidden: Fixtures) -> Iterator[str]:
    source, declaration = private.source, private.assignment.declaration
    solved = source.written_into(release)
    for exercise in declaration.exercises:
        # The blank version of this exercise, with every other one solved.
        own = {cell.id: cell for cell in source.cells if exercise.is_defined_in(cell)}
        cells = [stub if stub.id in own else cell for stub, cell in zip(release, solved, strict=True)]
        answers, key = load_definitions(cells), hidden.keys[exercise.name]
        if judge(exercise, key, run_cases(exercise, answers, key.cases)).passed:
            places = " or ".join(map(source.place, own.values()))
            yield f"the release passes {exercise.name}, so {places} has its solution outside the delimiters"

    for name in hidden.plain_tests:
        where = source.place(source.tests[name])
        if (outcome := plain_outcome(name, solved, hidden)).error:
            yield f"the solution fails {where} when demonstrations are skipped, as in grading: {outcome.detail}"
        if not plain_outcome(name, release, hidden).error:
            yield f"the release passes {where}, so it tests nothing, or a solution is outside its delimiters"


def plain_outcome(name: str, cells: Sequence[Cell], hidden: Fixtures) -> Outcome:
    test, answers = plain_test(name), load_definitions(list(takewhile(lambda cell: cell.id != name, cells)))
    return run_cases(test, answers, key_of(test, hidden).cases)[0]

"""Ordinary nbgrader test cells, with no declared exercise. Each becomes an exercise whose one case is its code."""

import ast

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import Case, Exercise, Outputs
from rlcourse.checks.fixtures import AnswerKey, Fixtures
from rlcourse.checks.outcome import Outcome
from rlcourse.notebooks.parsing import parse_cell, remember_source

SECONDS = 30.0  # As in stock nbgrader.


def plain_test(name: str) -> Exercise:
    return Exercise(name, (), lambda rng: [], drive, cpu_seconds=SECONDS, is_plain_test=True)


def key_of(exercise: Exercise, fixtures: Fixtures) -> AnswerKey:
    if not exercise.is_plain_test:
        return fixtures.keys[exercise.name]
    case, finished = {"code": fixtures.plain_tests[exercise.name]}, Outcome({"finished": np.array(True)})
    return AnswerKey([case], accepted=[[finished]], mistakes=[])


def drive(answers: Answers, case: Case) -> Outputs:
    remember_source("<test>", case["code"])
    exec(compile(ast.Module(parse_cell(case["code"], 0, {}), []), "<test>", "exec"), answers.namespace)
    return {"finished": True}

from dataclasses import replace

import pytest

from rlcourse.notebooks.notebook import Cell
from rlgrader.course.questions import text_of, written_answers
from tests.support.classes import ASSIGNMENT

RELEASE = ASSIGNMENT.release.cells
PLACE = [cell.id for cell in RELEASE].index("frozen")
QUESTION, STUB = RELEASE[PLACE - 1 : PLACE + 1]
WAYS = {
    "in its cell": [QUESTION, replace(STUB, source="One\n\nTwo")],
    "in new cells": [QUESTION, STUB, Cell("markdown", "One"), Cell("code", "1 + 1"), Cell("raw", "Two")],
    "in the question's cell": [replace(QUESTION, source=QUESTION.source + "\n\nOne\n\nTwo"), STUB],
    "with the question twice": [QUESTION, STUB, QUESTION, replace(STUB, source="One\n\nTwo")],
}


@pytest.mark.parametrize("keeps_ids", [True, False])
@pytest.mark.parametrize("way", WAYS)
def test_a_written_answer_is_found_wherever_it_was_typed(way, keeps_ids):
    cells = [*RELEASE[: PLACE - 1], *WAYS[way], *RELEASE[PLACE + 1 :]]
    answers = written_answers(ASSIGNMENT, cells if keeps_ids else [replace(cell, id="") for cell in cells])
    assert {name: text_of(answer) for name, answer in answers.items() if answer} == {"frozen": "One\n\nTwo"}

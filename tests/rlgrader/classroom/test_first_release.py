"""A folder of grades as release 0.1.0 left it, after two runs. Its gradebook is out of 50."""

import json
import shutil

import pytest

from tests.support.classes import Folder, graded, grades_in, lay_out
from tests.support.courses import ROOT
from tests.support.uploads import SOLVED

STORED = ROOT / "tests/support/first_release/grades"
EXPORT = "Student,ID,Section,Expected Sarsa (501)\nPoints Possible,,,50\na,1001,RL,{}\nb,1002,RL,{}\n"


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(STORED, Folder(tmp_path).path)
    return Folder(tmp_path)


def test_every_field_and_page_is_kept(folder):
    history = folder.finalised().history
    for old in json.loads((STORED / "grades.json").read_text()):
        new = grades_in(folder.path)[old["student"]]
        exercises = [{name: one[name] for name in old["exercises"][0]} for one in new["exercises"]]
        assert {name: new[name] for name in old} | {"exercises": exercises} == old | {"format": 2}
        assert (folder.path / old["feedback"]).read_bytes() == (STORED / old["feedback"]).read_bytes()
    assert folder.scores() == [67, None, 75]
    assert (history / "grades.json").read_bytes() == (STORED / "grades.json").read_bytes()


def test_an_override_reaches_its_page_and_the_old_one_is_kept(folder):
    published = folder.with_files(
        overrides="student,item,points,reason\n1001,softmax,8,Agreed.\n"
    ).finalised()
    assert published.results[0].final.score == 75
    assert "Agreed." in (folder.path / "feedback/one_1001.html").read_text()
    assert (published.history / "feedback/one_1001.html").read_bytes() == (
        STORED / "feedback/one_1001.html"
    ).read_bytes()


@pytest.mark.parametrize(("cell", "imports"), [(33.5, {"1001": "37.5"}), (27.5, {}), (40, {})])
def test_new_work_joins_it_and_only_its_last_mark_is_replaced(folder, tmp_path, cell, imports):
    lay_out(tmp_path, {"one_1001_5009_hw.ipynb": SOLVED, "export.csv": EXPORT.format(cell, 37.5)})
    published = graded(tmp_path / "one_1001_5009_hw.ipynb", folder.path, gradebook=tmp_path / "export.csv")
    assert [(one.student.id, one.record.score) for one in published.results] == [
        ("1001", 75),
        ("1003", 0),
        ("1002", 75),
    ]
    assert folder.imports() == imports

"""The check that a student sees is the grade that they get."""

import sys
from dataclasses import replace

import pytest

from rlcourse.commands import hand_in
from rlcourse.errors import GraderFault
from rlcourse.notebooks.notebook import Notebook
from rlcourse.scoring.submission import Submission
from tests.support.courses import private_of, slow_except
from tests.support.habits import code
from tests.support.kernels import passing, run_all
from tests.support.right_work import REFUSED_WORK, RIGHT_WORK, in_epsilon_greedy
from tests.support.work import failures, grade_cells


def code_failures(grader, entry):
    scores = grader.grade_entry("student", entry)[0].scores
    return failures({one.name: one for one in scores if one.name in grader.assignment.public.keys})


@pytest.mark.sampled
@pytest.mark.parametrize("case", RIGHT_WORK)
def test_right_work_loses_no_point(grader_for, case, tmp_path):
    work = RIGHT_WORK[case]
    assert code_failures(grader_for(work.lesson), work.write(tmp_path).parent) == {}


@pytest.mark.parametrize(
    "case",
    slow_except([case for case in RIGHT_WORK if "long experiments" not in case], "a sweep as the answer"),
)
def test_that_work_passes_its_checks_in_a_real_kernel(case, tmp_path):
    work = RIGHT_WORK[case]
    needs_a_picture = "demonstration" in case
    shown = run_all(
        work.write(tmp_path), r"ready_to_train|hand_in|probe\(" + r"|figure\(" * (not needs_a_picture)
    )
    assert passing(shown) >= set(private_of(work.lesson).assignment.public.keys)


@pytest.mark.parametrize("case", slow_except(REFUSED_WORK, "a function from another package", "a program"))
def test_the_check_refuses_what_the_grader_will_in_the_same_words(grader_for, case, tmp_path):
    work, words = REFUSED_WORK[case]
    path = work.write(tmp_path)
    failed = code_failures(grader_for(work.lesson), tmp_path)
    assert list(failed) == ["epsilon_greedy"]
    assert words in failed["epsilon_greedy"]
    shown = [data["text/plain"] for data in run_all(path, r"ready_to_train|hand_in|figure\(")]
    assert f"epsilon_greedy: {failed['epsilon_greedy']}" in shown


def test_submit_packs_the_modules_that_are_imported_and_no_others(grader_for, tmp_path, capsys):
    work = RIGHT_WORK["a package beside the notebook"]
    path = replace(work, files={**work.files, "diary.py": "private"}).write(tmp_path)
    packed = hand_in.submit(path)
    assert "100 / 100" in capsys.readouterr().out
    grade, submission = grader_for(work.lesson).grade_entry("student", packed)
    assert (grade.score, sorted(dict(submission.modules))) == (100, sorted(work.files))


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "utf-8"])
def test_a_module_is_packed_and_graded_in_the_encoding_that_it_declares(grader_for, encoding, tmp_path):
    work = in_epsilon_greedy("assert helpers.WORD == '“café”'", "import helpers")
    (tmp_path / "helpers.py").write_text(f"# coding: {encoding}\nWORD = '“café”'", encoding)
    assert code_failures(grader_for(work.lesson), hand_in.submit(work.write(tmp_path))) == {}


def test_a_module_never_takes_the_place_of_an_installed_one(grader_for, tmp_path):
    work = in_epsilon_greedy("assert wave.Wave_read", "import wave", files={"wave.py": "mine = True"})
    assert code_failures(grader_for(work.lesson), work.write(tmp_path).parent) == {}


def test_files_that_no_answer_needs_cannot_spoil_a_submission(grader_for, tmp_path):
    clutter = {f"numpy/part{n}.py": "" for n in range(150)} | {"data.py": "0," * 10**6}
    work = RIGHT_WORK["a module beside the notebook"]
    cells = [code("# It is important to keep notes and data."), *work.cells]
    replace(work, cells=cells, files=work.files | clutter).write(tmp_path)
    (tmp_path / "notes.py").write_bytes("é".encode("utf-16"))
    assert code_failures(grader_for(work.lesson), tmp_path) == {}


def test_a_passed_answer_that_is_spoilt_later_costs_nothing_further_down(grader_for):
    cells = list(RIGHT_WORK["a naive version at the end"].cells)
    cells.insert(next(i for i, cell in enumerate(cells) if cell.id == "softmax") + 1, cells.pop())
    assert failures(grade_cells(grader_for("01_expected_sarsa"), cells)) == {}


NEWER = {
    "a function": ("itertools.from_the_future([1])", "import itertools"),
    "an import": ("from_the_future([1])", "from itertools import from_the_future"),
    "syntax": ("future(1)", "def future(x) from the future: pass"),
}


@pytest.mark.parametrize("feature", NEWER)
def test_a_grader_on_an_older_python_says_so_and_takes_no_points(grader_for, feature):
    work, (major, minor) = in_epsilon_greedy(*NEWER[feature]), sys.version_info[:2]
    notebook, grader = (
        Notebook("work.ipynb", tuple(work.cells), python=(major, minor)),
        grader_for(work.lesson),
    )
    assert grader.grade("student", Submission(notebook)).score == 88
    with pytest.raises(GraderFault, match=f"grade it on {major}.{minor + 1}"):
        grader.grade("student", Submission(replace(notebook, python=(major, minor + 1))))


@pytest.mark.parametrize(
    ("work", "score"),
    [
        (in_epsilon_greedy("pass"), 100),
        (in_epsilon_greedy("epsilon = 0"), 88),
        (REFUSED_WORK["another package"][0], 88),
    ],
)
def test_an_older_python_still_grades_what_no_version_could_explain(grader_for, work, score):
    notebook = Notebook("work.ipynb", tuple(work.cells), python=(3, sys.version_info.minor + 1))
    assert grader_for(work.lesson).grade("student", Submission(notebook)).score == score

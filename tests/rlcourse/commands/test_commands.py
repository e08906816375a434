"""`rlcourse start`, `check` and `submit`."""

import zipfile

import pytest
from click.testing import CliRunner

from rlcourse.commands.cli import main
from rlgrader.demo.submissions import solved, write_submission
from tests.support.courses import FIRST, NAMES
from tests.support.habits import BROKEN_ANSWERS, PRIVATE
from tests.support.uploads import BLANK, NAME, SOLVED, result
from tests.support.work import edited


@pytest.fixture
def rlcourse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(
        main, [str(one) for one in arguments], catch_exceptions=False
    )


def test_start_lays_out_every_notebook_and_never_overwrites(rlcourse, tmp_path):
    assert rlcourse("start", "my wörk", "--no-launch").exit_code == 0
    assert sorted(path.stem for path in tmp_path.glob("my wörk/*/*.ipynb")) == NAMES
    notebook = tmp_path / "my wörk" / FIRST / NAME
    assert notebook.read_bytes() == BLANK
    notebook.write_bytes(SOLVED)
    assert "kept" in rlcourse("start", "my wörk", "--no-launch").output
    assert notebook.read_bytes() == SOLVED


def test_check_names_the_mistake_and_the_exercises_that_it_holds_up(rlcourse, tmp_path):
    checked = rlcourse(
        "check", write_submission(tmp_path, FIRST, edited("softmax", {"shifted / tau": "shifted"}))
    )
    assert checked.exit_code == 1
    assert "Where does tau come in?" in checked.output
    assert "relies on `softmax`, which must pass first" in checked.output
    assert "it may give more" in checked.output


@pytest.mark.slow
def test_check_gives_a_finished_notebook_full_marks(rlcourse, shared):
    checked = rlcourse("check", shared.after_a_run(FIRST) / "source" / FIRST / NAME)
    assert (checked.exit_code, checked.output.splitlines()[-1]) == (
        0,
        f"{FIRST}: 100 / 100 on the public cases.",
    )


@pytest.mark.parametrize("case", ["os._exit", "a memory bomb"])
def test_check_outlives_an_answer_that_takes_python_down(rlcourse, tmp_path, case):
    output = rlcourse("check", write_submission(tmp_path, FIRST, BROKEN_ANSWERS[case][0])).output
    assert "adam_update        10 / 10" in output
    assert "softmax             0 / 8" in output


def test_check_ignores_modules_beside_the_notebook(rlcourse, tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    assert ": 75 / 100" in rlcourse("check", write_submission(tmp_path, FIRST, solved(PRIVATE))).output


def test_submit_packs_the_notebook_with_its_result_and_keeps_the_earlier_zip(rlcourse, tmp_path):
    notebook = write_submission(tmp_path, FIRST, solved(PRIVATE), lander=result(), unrelated=b"")
    notebook = notebook.rename(tmp_path / "hw (1).ipynb")
    (tmp_path / f"{FIRST}.zip").write_bytes(b"earlier")
    assert rlcourse("submit", notebook).exit_code == 0
    with zipfile.ZipFile(tmp_path / f"{FIRST}.zip") as archive:
        packed = {name: archive.read(name) for name in archive.namelist()}
    assert packed == {
        NAME: notebook.read_bytes(),
        "results/lander.npz": (tmp_path / "results/lander.npz").read_bytes(),
    }
    assert (tmp_path / "results/history" / f"{FIRST}.zip").read_bytes() == b"earlier"


@pytest.mark.parametrize("command", ["check", "submit"])
@pytest.mark.parametrize(
    ("content", "says"),
    [
        (None, "no notebook at"),
        (b"", "is empty"),
        (SOLVED[:999], "cut off"),
        (b'{"cells": []}', "no exercise"),
    ],
    ids=["missing", "empty", "cut off", "unrelated"],
)
def test_bad_input_gets_one_sentence(rlcourse, tmp_path, command, content, says):
    if content is not None:
        (tmp_path / NAME).write_bytes(content)
    refused = rlcourse(command, NAME)
    assert (refused.exit_code, len(refused.output.splitlines())) == (1, 1)
    assert says in refused.output
    assert not list(tmp_path.glob("*.zip"))


@pytest.mark.parametrize("folder", ["file", "file/below"])
def test_start_refuses_a_file_for_a_folder(rlcourse, tmp_path, folder):
    (tmp_path / "file").write_text("mine")
    refused = rlcourse("start", folder, "--no-launch")
    assert (refused.exit_code, len(refused.output.splitlines())) == (1, 1)
    assert (tmp_path / "file").read_text() == "mine"


def test_check_with_no_file_shows_progress_across_the_course(rlcourse, tmp_path):
    def line_of_the_first():
        lines = rlcourse("check").output.splitlines()
        assert [line.split()[0] for line in lines] == NAMES
        return lines[NAMES.index(FIRST)]

    assert "rlcourse start" in line_of_the_first()
    rlcourse("start", "--no-launch")
    assert "not started" in line_of_the_first()
    notebook = write_submission(
        tmp_path / "work" / FIRST, FIRST, edited("agent_end", {"reward, True": "reward, False"})
    )
    assert "71 / 100  next: agent_end" in line_of_the_first()
    notebook.write_bytes(SOLVED[:999])
    assert "cut off" in line_of_the_first()

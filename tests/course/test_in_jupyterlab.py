"""A student's first half hour, in real JupyterLab under a real browser."""

import pytest
from playwright.sync_api import expect

from rlgrader.demo.submissions import solved
from tests.support import lab
from tests.support.courses import FIRST, private_of, run
from tests.support.work import edited


def softmax_in(cells):
    return next(cell.source for cell in cells if cell.id == "softmax-answer")


@pytest.mark.slow
def test_fail_a_check_fix_it_save_and_submit(page, grader_for, tmp_path):
    work = tmp_path / "my wörk"
    with lab.started(work, tmp_path / "home") as address:
        lab.open_notebook(page, address(f"{FIRST}/{FIRST}.ipynb"))
        lab.run_cell(page, "imports")
        lab.run_cell(page, "softmax-answer")
        expect(lab.run_cell(page, "softmax")).to_contain_text("Not finished yet")

        lab.run_cell(page, "softmax-answer", softmax_in(edited("softmax", {"shifted / tau": "shifted"})))
        expect(lab.run_cell(page, "softmax")).to_contain_text("Where does tau come in?")

        lab.run_cell(page, "softmax-answer", softmax_in(solved(private_of(FIRST))))
        expect(lab.run_cell(page, "softmax")).to_contain_text("✓ softmax")

        page.keyboard.press("Control+s")
        page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")

    assert "Hand in" in run("rlcourse", "submit", f"{FIRST}.ipynb", cwd=work / FIRST)
    grade, _ = grader_for(FIRST).grade_entry("student", work / FIRST / f"{FIRST}.zip")
    assert [mark.name for mark in grade.scores if mark.score] == ["softmax"]

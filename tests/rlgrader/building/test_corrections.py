"""Correcting an assignment after the work has been collected."""

import json
import shutil
import sys
import venv
from dataclasses import replace

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.api import Gradebook

from rlgrader.demo.submissions import solved, write_submission
from tests.support import routes
from tests.support.authoring import NAME, built_course, graded, written
from tests.support.courses import run

BEFORE = {"student-01": {"update": 40, "track": 0}, "student-02": {"update": 40, "track": 60}}
AFTER = {"student-01": {"track": 80, "still": 20}, "student-02": {"track": 0, "still": 20}}


class Term:
    """The solution starts from 1 where the text says 0. The first student follows the text, the second the check."""

    def __init__(self, shared, folder):
        self.author = author = built_course(shared).copy(folder / "course")
        self.students = folder / "class"
        questions = [
            written("why", "It forgets.", 4),
            written("when", "Never.", 2),
            new_markdown_cell("The end."),
        ]
        author.change(lambda cells: cells.extend(questions))
        author.rewrite("track-answer", "[0.0]", "[1.0]")
        author.rlgrader("build")
        work = [replace(c, source="My own words.") if c.id == "why" else c for c in solved(author.private)]
        by_the_text = [replace(cell, source=cell.source.replace("[1.0]", "[0.0]")) for cell in work]
        write_submission(self.students / "student-01", NAME, by_the_text)
        write_submission(self.students / "student-02", NAME, work)

    def correct(self):
        author = self.author
        author.rewrite("track-answer", "[1.0]", "[0.0]")
        author.rewrite("track-answer", "after each of the rewards", "after every reward")
        author.rewrite("title", "estimat.", "estimate.")
        author.set_role("track", points=80)
        author.set_role("why", points=5)
        author.delete("when")
        author.delete("update")
        author.change(lambda cells: cells.insert(3, graded("still", "assert update(2, 2, 0.5) == 2", 20)))
        author.rlgrader("build")


@pytest.fixture
def term(shared, tmp_path):
    return Term(shared, tmp_path)


@pytest.mark.slow
def test_rlgrader_regrades_and_a_student_updates(term):
    root = term.author.root
    assert routes.through_rlgrader(root, NAME, term.students) == BEFORE
    term.correct()
    assert routes.through_rlgrader(root, NAME, term.students) == AFTER

    notebook = term.students / "student-01" / f"{NAME}.ipynb"
    run("rlcourse", "update", notebook, cwd=root)
    text = "\n".join(cell.source for cell in nbformat.read(notebook, 4).cells)
    assert all(part in text for part in ("an estimate.", "after every reward", "[0.0]", "My own words."))
    assert routes.through_rlgrader(root, NAME, term.students) == AFTER


@pytest.mark.slow
def test_nbgrader_regrades_and_keeps_what_a_person_entered(term):
    root = term.author.root
    assert routes.through_nbgrader(root, NAME, term.students) == BEFORE
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        book.find_grade("why", NAME, NAME, "student-01").manual_score = 3
        book.find_grade("when", NAME, NAME, "student-01").manual_score = 1.5
        book.find_comment("why", NAME, NAME, "student-01").manual_comment = "Nearly."
        book.db.commit()

    term.correct()
    run("nbgrader", "generate_assignment", NAME, "--force", cwd=root)
    run("nbgrader", "autograde", NAME, "--force", cwd=root)
    assert routes.gradebook_scores(root, NAME) == AFTER
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        submission = book.find_submission(NAME, "student-01")
        assert (submission.score, submission.max_score) == (103, 105)
        assert book.find_grade("why", NAME, NAME, "student-01").needs_manual_grade
        assert book.find_comment("why", NAME, NAME, "student-01").comment == "Nearly."
    (dropped,) = json.loads((root / "grades" / f"{NAME}-dropped.json").read_text())["marks"]
    assert (dropped["student"], dropped["name"], dropped["manual_score"]) == ("student-01", "when", 1.5)

    marked = (root / "autograded" / "student-01" / NAME / f"{NAME}.ipynb").read_text()
    assert all(part in marked for part in ("an estimate.", "after every reward", "My own words."))
    assert "estimat." not in marked


@pytest.mark.slow
def test_pip_installs_a_corrected_kit_over_the_earlier_one(term, tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)

    def installed_release(kit):
        shutil.unpack_archive(term.author.root / "dist" / "rlcourse-kit.zip", kit)
        pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
        run(*pip, "install", "--no-deps", "--no-index", "--no-compile", *kit.glob("*.whl"))
        return next(environment.rglob(f"{NAME}.ipynb")).read_text()

    assert "after every reward" not in installed_release(tmp_path / "earlier")
    term.correct()
    assert "after every reward" in installed_release(tmp_path / "corrected")


@pytest.mark.slow
def test_gradescope_regrades_with_the_new_zip(term, tmp_path):
    dist, entry = term.author.root / "dist", term.students / "student-01"
    earlier = shutil.copytree(dist, tmp_path / "earlier")
    term.correct()
    assert routes.through_otter_run(earlier, NAME, entry, tmp_path) == BEFORE["student-01"]
    assert routes.through_otter_run(dist, NAME, entry, tmp_path) == AFTER["student-01"]

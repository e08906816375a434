"""Written answers, marks given by a person, and lateness: in a course whose instructor uses all three."""

import csv
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from dataclasses import replace

import nbformat
import pytest
from nbgrader.api import Gradebook
from playwright.sync_api import expect

from rlcourse.course import Course
from rlcourse.notebooks.notebook import Cell
from rlgrader.classroom.grade_class import Options, grade_class
from rlgrader.classroom.summary import summary
from rlgrader.demo.submissions import notebook_bytes
from rlgrader.grading.cache import read_grade
from rlgrader.integrations.gradescope import results_of
from tests.support.classes import Folder, falling_lander, grades_in, lay_out
from tests.support.courses import FIRST, copy_course, run
from tests.support.uploads import NAME, SOLVED
from tests.support.work import edited

ANSWER = "A frozen copy holds the target still, if $p < 0.3$ and a & b. <img src=x onerror=alert(1)>"
HELPER = "def my_own_helper():\n    return 42"


@pytest.fixture
def course(shared, tmp_path):
    """One question is worth 5 points, late work earns nothing, and student-01 was a day late."""

    def make(folder):
        source = copy_course(folder, only=FIRST) / "source" / FIRST / NAME
        notebook = nbformat.read(source, 4)
        roles = (cell.metadata.get("nbgrader", {}) for cell in notebook.cells)
        next(role for role in roles if role.get("grade_id") == "frozen")["points"] = 5
        nbformat.write(notebook, source)
        with (folder / "nbgrader_config.py").open("a") as config:
            config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
        run("rlgrader", "build", FIRST, cwd=folder)

        cells = [
            replace(c, source=ANSWER) if c.id == "frozen" else c
            for c in edited("softmax", {"shifted / tau": "shifted"})
        ]
        files = {
            "hw (1).ipynb": notebook_bytes([*cells, Cell("code", HELPER)]),
            "results/lander.npz": falling_lander().to_bytes(),
            "timestamp.txt": "2030-03-02 12:00:00 UTC",
        }
        lay_out(folder / "submitted" / "student-01" / FIRST, files)
        run("nbgrader", "autograde", FIRST, cwd=folder)

    return shutil.copytree(shared.once("marked-by-hand", make), tmp_path / "course")


@contextmanager
def submission_in(course):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        yield gradebook, gradebook.find_submission(FIRST, "student-01")


@pytest.fixture
def formgrader(course, page, tmp_path):
    """The address of Formgrader, with the browser logged in and kept from every other address."""
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("RUNTIME", "CONFIG")}
    command = ["jupyter-server", "--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root"]
    with subprocess.Popen(command, cwd=course, env=os.environ | folders) as server:
        try:
            while not list(tmp_path.glob("RUNTIME/jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.1)
            about = json.loads(next(tmp_path.glob("RUNTIME/jpserver-*.json")).read_text())
            page.route(lambda url: not url.startswith(about["url"]), lambda route: route.abort())
            page.set_default_timeout(120_000)
            page.goto(f"{about['url']}formgrader/manage_assignments?token={about['token']}")
            yield f"{about['url']}formgrader"
        finally:
            server.terminate()


@pytest.mark.slow
def test_the_marker_sees_the_work_and_their_marks_survive_a_regrade(course, formgrader, page):
    with submission_in(course) as (_, submission):
        assert [one.name for one in submission.notebooks[0].grades if one.needs_manual_grade] == ["frozen"]
        address = f"{formgrader}/submissions/{submission.notebooks[0].id}/"
    page.goto(address)
    for text in (ANSWER, "np.exp(shifted)", "my_own_helper", "Graded hw (1).ipynb"):
        expect(page.locator("main")).to_contain_text(text)  # This ignores zero-width spaces.
    expect(page.locator("main")).not_to_contain_text("wait to be marked")
    assert page.locator("img[src=x]").count() == 0
    page.wait_for_load_state("networkidle")

    given = {"input#frozen": "4", "input#softmax": "3", "#frozen-comment": "Say what the risk is."}
    for field, value in given.items():
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, value)
            page.locator(field).blur()

    page.goto(f"{formgrader}/manage_submissions/{FIRST}")
    page.click("td.autograde a")
    page.get_by_text("Successfully autograded").wait_for()
    with submission_in(course) as (_, submission):
        assert submission.score == 67 + 3 + 4
        assert not submission.needs_manual_grade

    # Work that changed under a mark keeps the mark, and is put before the marker again.
    lay_out(course / "submitted" / "student-01" / FIRST, {"hw (1).ipynb": SOLVED})
    run("nbgrader", "autograde", FIRST, "--force", cwd=course)
    page.goto(address)
    for field, value in given.items():
        expect(page.locator(field)).to_have_value(value, timeout=60_000)
    assert page.get_attribute("input#softmax", "placeholder") == "8"
    for field in ("input#softmax", "input#frozen"):
        assert "needs_manual_grade" in page.get_attribute(field, "class")


@pytest.mark.slow
def test_late_penalties_and_extensions_work_as_in_stock_nbgrader(course):
    for days, penalty in [(0, 67), (2, 0)]:
        with submission_in(course) as (gradebook, _):
            gradebook.update_or_create_assignment(FIRST, duedate="2030-03-01 12:00:00 UTC")
            gradebook.grant_extension(FIRST, "student-01", days=days)
        run("nbgrader", "autograde", FIRST, "--force", cwd=course)
        with submission_in(course) as (_, submission):
            assert (submission.score, submission.late_submission_penalty or 0) == (67, penalty)


def test_the_other_routes_say_that_points_wait_for_a_person(course, tmp_path):
    out = tmp_path / "out"
    finished = grade_class(Course(course).assignment(FIRST), course / "submitted", out, Options())
    (grade,) = map(read_grade, out.glob(".cache/*.json"))
    gradescope = results_of(grade)
    pages = [path.read_text() for path in out.rglob("*.html")]
    for text in (
        "\n".join(summary(finished)),
        gradescope["output"],
        (out / "grades.csv").read_text(),
        *pages,
    ):
        assert "Another 5 points" in text
    assert gradescope["score"] == 67
    (entry,) = gradescope["leaderboard"]
    assert entry["value"] == round(grade.scores[-1].mean_return, 1) < 0


def nbgraders_outputs(course):
    """The exported score, and the feedback page."""
    run("nbgrader", "generate_feedback", FIRST, cwd=course)
    run("nbgrader", "export", cwd=course)
    (row,) = csv.DictReader((course / "grades.csv").read_text().splitlines())
    return row["score"], (course / "feedback" / "student-01" / FIRST / f"{FIRST}.html").read_text()


def enter(course, name, **fields):
    with submission_in(course) as (gradebook, _):
        for field, value in fields.items():
            setattr(gradebook.find_grade(name, FIRST, FIRST, "student-01"), field, value)
        gradebook.db.commit()


@pytest.mark.slow
def test_nbgraders_feedback_and_export_wait_for_the_marks_and_then_follow_every_change(course):
    score, page = nbgraders_outputs(course)
    assert score == "" and "not final (Score: 67.0 / 100.0)" in page and "Score: 0.0 / 5.0" not in page
    for points in (0, 4):
        enter(course, "frozen", manual_score=points)
        score, page = nbgraders_outputs(course)
        assert score == f"{67 + points}.0" and f"{FIRST} (Score: {score} / 105.0)" in page
    assert "Skipping existing" in run("nbgrader", "generate_feedback", FIRST, cwd=course)


@pytest.mark.slow
def test_formgraders_marks_the_course_file_and_the_tables_give_one_grade_by_both_routes(course):
    rules = 'timezone = "UTC"\nlate = {percent_per_day = 10, free_days = 1}\n'
    rules += '[assignments.01]\ndue = "2030-02-27 12:00"\n'
    folder = Folder(course).with_files(policy=rules + "written = { frozen = 20, truncation = 10 }\n")
    run("nbgrader", "autograde", FIRST, "--force", cwd=course)
    enter(course, "frozen", manual_score=20)
    enter(course, "softmax", manual_score=8, extra_credit=2)
    with submission_in(course) as (gradebook, submission):
        assert (submission.max_score, str(submission.duedate)) == (130, "2030-02-27 12:00:00")
        gradebook.find_comment("frozen", FIRST, FIRST, "student-01").manual_comment = "Well put."
        gradebook.grant_extension(FIRST, "student-01", days=1)
    folder.with_files(marks_b="student,question,points\nstudent-01,truncation,10\n")
    folder.with_files(overrides="student,item,points,reason\nstudent-01,results,25,Seen in the lab.\n")
    lay_out(
        course, {"canvas.csv": "Student,ID,SIS Login ID,Section,Expected Sarsa (1)\ns,5,student-01,RL,\n"}
    )
    run(
        "rlgrader", "grade", FIRST, "submitted", "--out", folder.path, "--gradebook", "canvas.csv", cwd=course
    )

    # 130 of 130 and 2 extra. Of three days late, one is the extension and one is free.
    grade = grades_in(folder.path)["student-01"]
    assert (grade["final_score"], folder.imports(), grade["written"][1]["comment"]) == (
        119,
        {"5": "119"},
        "Well put.",
    )
    score, page = nbgraders_outputs(course)
    assert score == "119.0" and all(
        text in page for text in ("Score: 119.0 / 130.0", "Seen in the lab.", "Well put.")
    )

    enter(course, "frozen", manual_score=14)
    assert "119 -> 113" in run("rlgrader", "finalise", folder.path, cwd=course)

    # A changed answer waits for the marker: before autograding, after it, and after a regrade.
    work = course / "submitted" / "student-01" / FIRST
    text = (work / "hw (1).ipynb").read_text().replace("holds the target", "keeps the target")
    lay_out(work, {"hw (1).ipynb": text, "timestamp.txt": "2030-03-02 11:59:00-01:00"})
    run("rlgrader", "grade", FIRST, "submitted", "--out", folder.path, cwd=course)
    for _ in range(2):
        assert "has changed since it was marked" in folder.finalised().results[0].final.problems[0]
        run("nbgrader", "autograde", FIRST, "--force", cwd=course)
    assert folder.scores() == [None]
    enter(course, "frozen", needs_manual_grade=False)
    assert folder.scores() == [100]  # It is now another day late.
    (course / "gradebook.db").unlink()
    assert "is gone" in run("rlgrader", "finalise", folder.path, cwd=course, succeeds=False)

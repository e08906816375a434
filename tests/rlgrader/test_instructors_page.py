import csv
import json
import re

import pytest

from rlcourse.storage import zipped
from tests.support.classes import CANVAS, Folder, lay_out, record_of
from tests.support.courses import FIRST, ROOT, copy_course, run
from tests.support.docs import commands_under
from tests.support.uploads import NAME, ONE_MISTAKE

PAGE = "docs/instructors.md"


def test_a_download_is_graded_as_the_page_says(tmp_path):
    lay_out(
        tmp_path, {"submissions.zip": zipped({f"one_1001_5001_{NAME}": ONE_MISTAKE}), "canvas.csv": CANVAS}
    )
    (command,) = commands_under("Grade a download", PAGE)
    assert "no submission: 02, Студент; 03, Student" in run("bash", "-c", command, cwd=tmp_path)
    out = tmp_path / "grades" / "01"
    assert Folder(tmp_path).imports() == {"1001": "67"}
    (grade,) = json.loads((out / "grades.json").read_text())
    assert {*grade, *grade["exercises"][0], *grade["written"][0]} <= set(
        re.findall(r"`(\w+)`", (ROOT / PAGE).read_text())
    )


@pytest.mark.slow
def test_nbgrader_grades_as_the_page_says(tmp_path):
    course = lay_out(copy_course(tmp_path, only=FIRST), {f"submitted/one/{FIRST}/{NAME}": ONE_MISTAKE})
    for command in commands_under("Grade with nbgrader", PAGE):
        run("bash", "-c", command, cwd=course)
    assert [row["score"] for row in csv.DictReader((course / "grades.csv").read_text().splitlines())] == [
        "67.0"
    ]
    assert "cases pass" in (course / "feedback" / "one" / FIRST / f"{FIRST}.html").read_text()


@pytest.mark.slow
def test_work_and_feedback_go_through_the_exchange_as_the_pages_say(tmp_path):
    course, home = copy_course(tmp_path / "course", only=FIRST), tmp_path / "home"
    theirs = "With nbgrader's exchange", "docs/students.md"
    for folder, lines in ((course, commands_under("The exchange", PAGE)), (home, commands_under(*theirs))):
        folder.mkdir(exist_ok=True)
        with (folder / "nbgrader_config.py").open("a") as config:
            config.write("\n".join(lines).replace("/srv/nbgrader", str(tmp_path)))
    release, collect, release_feedback = commands_under("The exchange", PAGE, 1)
    fetch, submit, fetch_feedback = commands_under(*theirs, 1)

    def do(folder, *commands):
        private = {"JUPYTER_DATA_DIR": tmp_path / f"{folder.name}-data", "JUPYTERHUB_USER": folder.name}
        run("bash", "-ec", "\n".join(commands), cwd=folder, **private)

    do(course, release)
    lay_out(home, {f"{FIRST}/{NAME}": ONE_MISTAKE})
    do(home, fetch, submit)
    do(course, collect, *commands_under("Grade with nbgrader", PAGE)[:2], release_feedback)
    do(home, fetch_feedback)
    (page,) = home.glob(f"{FIRST}/feedback/*/{FIRST}.html")
    assert "Score: 67.0 / 100.0" in page.read_text()
    assert (home / FIRST / NAME).read_bytes() == ONE_MISTAKE


def test_the_tables_examples_are_rows_that_count(tmp_path):
    examples = re.findall(
        r"^\| `(\S+)\.csv` \| (.*) \| `(.*)` \|$", (ROOT / "docs/term.md").read_text(), re.M
    )
    tables = {
        name.replace("/", "_"): f"{columns.replace('`', '')}\n{row}\n" for name, columns, row in examples
    }
    folder = Folder(tmp_path).holding(record_of("1001", 0), record_of("1002", 0))
    published = folder.with_files(policy="assignments.01.written.frozen = 3", **tables).finalised()
    assert (len(tables), published.results[0].final.score, published.strays) == (3, 8 + 2.5, [])

"""Two weeks of a course, by the commands alone. Every figure is worked out beside it."""

import csv
import shutil
import zipfile
from dataclasses import replace

from rlcourse.storage import zipped
from rlgrader.classroom.marking.marker import Marker
from rlgrader.demo.submissions import notebook_bytes, solved
from tests.support.authoring import NAME, built_course, written
from tests.support.classes import grades_in, lay_out, rows
from tests.support.courses import private_of

FIRST_WEEK = "00_tabular"
RULES = """\
released = {}
timezone = "America/Toronto"
late = {{ percent_per_day = 10, free_days = 2 }}
assignments.00_tabular = {{ due = "2030-02-01 23:59", written = {{ routes = 10 }} }}
assignments.07_bandits = {{ due = "2030-02-08 23:59", written = 20 }}
"""
GRADEBOOK = """\
Last Name,First Name,Username,Tabular [Total Pts: 110 Score] |1,Bandits [Total Pts: 60 Score] |2
A,Student,a,,{}
B,Student,b,,{}
C,Student,c,,{}
"""


def download(**work):
    """From Blackboard. Each student has the day of February on which they handed in at noon, and their cells."""
    return zipped(
        {
            f"Lab_{user}_attempt_2030-02-{day:02}-12-00-00_hw.ipynb": notebook_bytes(cells)
            for user, (day, cells) in work.items()
        }
    )


def answered(cells, question):
    return [replace(cell, source="My own words.") if cell.id == question else cell for cell in cells]


def mark_elsewhere(folder, machine, name, question, points, part=None):
    """A marker gets a copy of the folder, and sends back one file."""
    marker = Marker(shutil.copytree(folder, machine / name, dirs_exist_ok=True), name, [question], part)
    for entry in marker.overview()["questions"][0]["answers"]:
        answer = marker.answer(entry["id"], question, True)
        if answer["name"] in points:
            marker.mark(entry["id"], question, answer["digest"], str(points[answer["name"]]), "")
    if marker.path.exists():
        shutil.copy(marker.path, folder / "marks")


def test_a_term(shared, tmp_path):
    author = built_course(shared).copy(tmp_path / "course")
    root, first = author.root, private_of(FIRST_WEEK)
    for path in (first.source_path.parent, first.assignment.release_path.parent):
        shutil.copytree(path, root / path.parent.name / FIRST_WEEK)
    author.change(lambda cells: cells.append(written("why", "It forgets.", 0)))
    author.rewrite("track-answer", "[0.0]", "[1.0]")  # An error: the text says that it starts from 0.

    def release(*names):
        author.write("course.toml", RULES.format(list(names)))
        author.rlgrader("build", NAME)
        with zipfile.ZipFile(root / "dist" / "rlcourse-kit.zip") as kit:
            return zipfile.ZipFile(kit.open("notebooks-for-colab.zip")).namelist()

    def finals(week):
        return [grade["final_score"] for grade in grades_in(root / "grades" / week).values()]

    def imported(week):
        return {row[2]: row[3] for row in rows((root / "grades" / week / "gradebook.csv").read_text())[1:]}

    # Week 1. Everyone's code earns 100. b is one day late, and c four, with an extension of three.
    assert release(FIRST_WEEK) == [f"{FIRST_WEEK}.ipynb"]
    right = answered(solved(first), "routes")
    lay_out(root, {"1.zip": download(a=(1, right), b=(2, right)), "late.zip": download(c=(5, right))})
    author.rlgrader("grade", "00", "1.zip", "--out", "grades/00", "-j1")
    with (root / "grades/00/extensions.csv").open("a") as table:
        table.write("c,3,,,Illness\n")
    author.rlgrader("grade", "00", "late.zip", "--out", "grades/00", "-j1")
    assert finals("00") == [None] * 3
    for name, part in (("first", "1/2"), ("second", "2/2")):
        mark_elsewhere(root / "grades/00", tmp_path / "1", name, "routes", {"a": 10, "b": 6, "c": 8.5}, part)
    author.rlgrader("finalise", "grades/00")
    assert finals("00") == [110, 106, 108.5]  # b and c have each spent one free day.

    # Week 2, out of 120. a follows the text and loses `track`'s 60. b follows the check, three days late: one
    # is free, and two cost 12 each. c follows the text, one day late, which is free.
    assert release(FIRST_WEEK, NAME) == [f"{FIRST_WEEK}.ipynb", f"{NAME}.ipynb"]
    assert author.private.assignment.public.manual_points == 20  # For the students' own check to name.
    by_the_check = answered(solved(author.private), "why")
    by_the_text = [replace(cell, source=cell.source.replace("[1.0]", "[0.0]")) for cell in by_the_check]
    work = download(a=(8, by_the_text), b=(11, by_the_check), c=(9, by_the_text))
    lay_out(root, {"2.zip": work, "export.csv": GRADEBOOK.format("", "", "")})
    grade = ["grade", "07", "2.zip", "--out", "grades/07", "-j1", "--gradebook", "export.csv"]
    author.rlgrader(*grade)
    mark_elsewhere(root / "grades/07", tmp_path / "2", "first", "why", {"a": 15, "b": 20})
    mark_elsewhere(root / "grades/07", tmp_path / "2", "second", "why", {"b": 12, "c": 10})
    printed = author.rlgrader("finalise", "grades/07", "--gradebook", "export.csv")
    assert "b: `why` was given 20 (marks/first.csv" in printed
    assert (finals("07"), imported("07")) == ([40 + 15, None, 40 + 10], {"a": "27.5", "c": "25"})

    # The instructor settles the markers' conflict, and a's dispute about the written answer.
    with (root / "grades/07/overrides.csv").open("a") as table:
        table.write("b,why,16,Second marking.\na,why,18,The example was right.\n")
    author.write("export.csv", GRADEBOOK.format(27.5, "", 25))
    author.rlgrader("finalise", "grades/07", "--gradebook", "export.csv")
    assert (finals("07"), imported("07")) == ([40 + 18, 100 + 16 - 24, 40 + 10], {"a": "29", "b": "46"})

    # The error is corrected, and all is graded again. b must lose nothing for having followed the check.
    author.rewrite("track-answer", "[1.0]", "[0.0]")
    release(FIRST_WEEK, NAME)
    author.rlgrader("finalise", "grades/07")
    assert "before the assignment last changed" in (root / "grades/07/report.html").read_text()
    with (root / "grades/07/overrides.csv").open("a") as table:
        table.write("b,track,60,It passed the check that was released.\n")
    author.write("export.csv", GRADEBOOK.format(29, 46, 25))
    assert "a: 58 -> 118 (track)" in author.rlgrader(*grade)
    assert (finals("07"), imported("07")) == ([118, 92, 110], {"a": "59", "c": "55"})

    # b's first week turns out to be excused, which gives a free day back: 12 points.
    with (root / "grades/00/extensions.csv").open("a") as table:
        table.write("b,,2030-02-02,,A power cut\n")
    author.rlgrader("finalise", "grades")
    term = list(csv.DictReader((root / "grades/term.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["total"], row["max_total"], row["free_days_used"]) for row in term] == [
        ("228", "230", "0"),  # 110 + 118
        ("210", "230", "2"),  # 106 + 104
        ("218.5", "230", "2"),  # 108.5 + 110
    ]
    assert "3 days late, 2 of them free: 12 points off" in (root / "grades/07/feedback/b_b.html").read_text()

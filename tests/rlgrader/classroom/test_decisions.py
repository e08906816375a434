"""The tables of marks, overrides and extensions, and the final grades that come of them."""

import re
from dataclasses import replace
from datetime import datetime

import pytest

from rlcourse.errors import CourseError
from tests.support.classes import WAYS_TO_SAVE, WRITTEN, Folder, grades_in, lay_out, record_of, rows

MARKS, OVERRIDES = "student,question,points,comment,answer\n", "student,item,points,reason\n"
EXTENSIONS = "student,days,due,handed_in,reason\n"
RULES = f'timezone = "UTC"\nlate.percent_per_day = 10\n{WRITTEN}due = "2030-03-01 12:00"\n'
TABLES = {
    "marks_a": MARKS + '007,frozen,12.5,"Good, but: ünclear",xfirst\n007,truncation,10,,\n',
    "overrides": OVERRIDES + "007,softmax,55.5,A right answer failed.\n",
    "extensions": EXTENSIONS + "007,1.5,,,Illness\n",
}


@pytest.fixture
def folder(tmp_path):
    """Its student has 50 points, and handed in two days late."""
    record = record_of("007", 50, "Gradescope", submitted_at=datetime(2030, 3, 3, 12))
    return Folder(tmp_path).holding(record).with_files(policy=RULES, **TABLES)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.path.rglob("*") if path.is_file()}


def test_every_output_shows_the_same_grade_and_why_and_no_table_is_rewritten(folder):
    tables = {path: content for path, content in files_in(folder).items() if path.suffix == ".csv"}
    (result,) = folder.finalised("Student,ID,SIS User ID,Section,Expected Sarsa (1)\ns,5,007,RL,\n").results
    assert result.final.why == (
        "`softmax` was changed from 50 to 55.5: A right answer failed.",
        "The deadline was extended to 2030-03-03 00:00: Illness",
        "Handed in 1 day late: 13 points off.",
    )
    grade, line = (
        grades_in(folder.path)["student-007"],
        dict(zip(*rows((folder.path / "grades.csv").read_text()), strict=True)),
    )
    assert (grade["final_score"], line["final_score"], folder.imports()["5"]) == (
        55.5 + 12.5 + 10 - 13,
        "65",
        "65",
    )
    assert (grade["score"], grade["written"][1]["comment"]) == (50, "Good, but: ünclear")
    for name in ("feedback/007.html", "report.html", "grades.csv", "grades.json"):
        text = (folder.path / name).read_text()
        assert re.search(r"\b65\b", text) and all(why.split("`")[-1] in text for why in result.final.why)
    assert tables.items() <= files_in(folder).items()


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "way",
    [
        *WAYS_TO_SAVE,
        "without zeros",
        "as a program writes numbers",
        "in capitals",
        "pasted twice",
        "with a column more",
    ],
)
def test_a_table_gives_the_same_grade_however_it_was_saved(folder, table, way):
    ways = WAYS_TO_SAVE | {
        "without zeros": lambda text: text.replace("007", "7"),
        "as a program writes numbers": lambda text: re.sub(
            r"(\d)\.5", r"\1.5E+00", text.replace("007", "7.0")
        ),
        "in capitals": str.upper,
        "pasted twice": lambda text: text * 2,
        "with a column more": lambda text: "".join(f"name,{line}\n" for line in text.splitlines()),
    }
    assert folder.with_files(**{table: ways[way](TABLES[table])}).scores() == [65]


@pytest.mark.parametrize(
    ("table", "row", "says"),
    [
        ("marks_a", "007,frozen,21", "not between 0 and 20"),
        ("marks_a", "007,frozen,-1", "not between 0 and 20"),
        ("marks_a", "007,frozen,3/5", "not a number of points"),
        ("marks_a", "007,frozen,nan", "not a number of points"),
        ("marks_a", "007,frozen,3,5", "write it as 3.5"),
        ("marks_a", "007,frozen,3,Good, but short", "put quotes around"),
        ("marks_a", "007,frozn,3", "choose from exploration, frozen, truncation"),
        ("marks_a", ",frozen,3", "names no student"),
        ("overrides", "007,total,90,", "needs a reason"),
        ("overrides", "007,total,900,Typo", "not between 0 and 130"),
        ("overrides", "007,total,,Undecided", "not a number of points"),
        ("overrides", "070,total,90,Dispute", "no such student"),
        ("overrides", "007,total,90,Late, but excused", "put quotes around"),
        ("extensions", "007,two", "not a number of days"),
        ("extensions", "007,,03/04/2030", "more than one day"),
        ("extensions", "007,,March 4", "more than one day"),
        ("extensions", "007,,47546", "2030-03-01 23:59"),
        ("extensions", "007,,2030-03-04 12:00 XYZ", "not a date"),
        ("extensions", "007,,2030-02-04", "before the class's"),
        ("extensions", "007,2,2030-03-04", "keep one"),
        ("extensions", "007,,,,Illness", "needs days"),
    ],
)
def test_a_bad_row_is_named_and_nothing_changes(folder, table, row, says):
    folder.finalised()
    folder.with_files(**{table: f"{TABLES[table]}\n{row}\n"})
    before, number = files_in(folder), TABLES[table].count("\n") + 2
    with pytest.raises(CourseError, match=f"{table.replace('_', '/')}.csv, row {number}.*{re.escape(says)}"):
        folder.finalised()
    assert files_in(folder) == before


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("marks/b.xlsx", b"PK", "CSV UTF-8"),
        ("marks/b.csv", (MARKS + "007,frozen,3,ü").encode("cp1252"), "CSV UTF-8"),
        ("marks/b.csv", "id,mark\n007,3\n", "student, question, points"),
        ("overrides.csv", "student,item,points,points,reason\n", "two columns called points"),
    ],
)
def test_a_file_that_cannot_be_read_is_not_passed_over(folder, name, content, says):
    lay_out(folder.path, {name: content, "marks/~$b.xlsx": b"", "marks/.DS_Store": b""})
    with pytest.raises(CourseError, match=says):
        folder.finalised()


def test_rows_for_someone_who_has_not_handed_in_are_listed_and_wait_for_them(folder):
    folder.with_files(
        extensions=TABLES["extensions"] + "008,3\n", marks_b=MARKS + "008,frozen,1\n008,truncation,1\n"
    )
    assert folder.finalised().strays == [
        "extensions.csv, row 3 (008)",
        "marks/b.csv, row 2 (008)",
        "marks/b.csv, row 3 (008)",
    ]
    assert folder.holding(record_of("008", 50, "Gradescope", submitted_at=datetime(2030, 3, 3))).scores() == [
        65,
        52,
    ]


def test_markers_who_agree_are_merged_and_a_conflict_holds_the_grade_until_it_is_decided(folder):
    (result,) = folder.with_files(marks_b=MARKS + "7,frozen,12.50,Agreed.\n").finalised().results
    assert (result.final.score, result.final.items["frozen"].comment) == (65, "Good, but: ünclear\nAgreed.")
    (result,) = folder.with_files(marks_b=MARKS + "7,frozen,15\n").finalised().results
    assert result.final.score is None
    assert "12.5 (marks/a.csv, row 2) and 15 (marks/b.csv, row 2)" in result.final.problems[0]
    assert "marks/" not in (folder.path / "feedback" / "007.html").read_text()
    assert folder.with_files(overrides=TABLES["overrides"] + "007,frozen,14,Second marking.\n").scores() == [
        66.5
    ]


def test_two_overrides_that_differ_hold_the_grade(folder):
    for item in ("total", "softmax"):
        assert folder.with_files(overrides=f"{OVERRIDES}007,{item},1,A\n007,{item},2,B\n").scores() == [None]


def test_an_unmarked_answer_is_never_a_final_zero(folder):
    assert folder.with_files(marks_a=MARKS + "007,frozen,20\n007,truncation,,To do\n").scores() == [None]
    assert (
        "Not final" in (page := (folder.path / "feedback" / "007.html").read_text())
        and "not marked yet" in page
    )
    assert folder.with_files(overrides=OVERRIDES + "007,total,90,Oral exam.\n").scores() == [90]


def test_a_mark_for_an_answer_that_has_since_changed_does_not_count(folder):
    record = record_of("007", 50, "Gradescope")
    (result,) = (
        folder.holding(replace(record, answers=dict.fromkeys(record.answers, "xsecond"))).finalised().results
    )
    assert result.final.score is None and "has changed since it was marked" in result.final.problems[0]
    assert result.final.items["truncation"].score == 10  # Its row was typed, and names no answer.


def test_a_question_that_loses_its_points_no_longer_counts(folder):
    assert folder.with_files(policy="").scores() == [55.5]


def test_a_group_shares_marks_and_corrections_but_not_a_bonus_or_a_total(tmp_path):
    overrides = OVERRIDES + "2,td_error,40,Right.\n2,bonus,3,Found a typo.\n3,total,0,Took no part.\n"
    folder = Folder(tmp_path).holding(record_of(("1", "2", "3"), 50))
    folder.with_files(policy=WRITTEN, overrides=overrides, marks_a=MARKS + "1,frozen,5\n3,truncation,5\n")
    assert folder.scores() == [100, 103, 0]


@pytest.mark.parametrize(
    ("status", "items"), [("not gradable", ["softmax"]), ("grader fault", ["softmax", "td_error"])]
)
def test_work_that_was_not_graded_has_a_grade_once_a_person_gives_one(tmp_path, status, items):
    folder = Folder(tmp_path).holding(record_of("1", 0, status=status))
    assert folder.scores() == [None]
    overrides = OVERRIDES + "".join(f"1,{item},30,Read by hand.\n" for item in items)
    assert folder.with_files(overrides=overrides).scores() == [30 * len(items)]

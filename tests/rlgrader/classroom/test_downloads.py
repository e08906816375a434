from datetime import datetime, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlcourse.errors import CourseError
from rlcourse.storage import zipped
from rlgrader.classroom.downloads.canvas import readings
from rlgrader.classroom.downloads.layouts import entries_in
from rlgrader.classroom.entries import Entry, Student, with_unique_names
from rlgrader.classroom.groups import in_groups
from rlgrader.classroom.lateness import Deadline, lateness_of
from rlgrader.course.rules import Rules
from rlgrader.intake.unpacking import files_in
from tests.support.classes import lay_out
from tests.support.courses import FIRST

INDEX = """\
---
submission_7:
  :submitters:
  - :name: Student 01
    :sid: '007'
  - :name: Student 02
    :sid: 008
  :created_at: 2030-03-01 23:30:00.000000000 -08:00
"""
NUMBERED = ["hw_1_20270001_a.ipynb", "hw_1_20270002_b.ipynb", "hw_1_20270003_c.ipynb"]
# The files of a download, and then for each submission its students' ids and its files' names.
LAYOUTS = {
    "Canvas": (
        ["one_1001_5001_hw.ipynb", "one_1001_5003_lander.npz", "студент_2_LATE_1002_5002_hw_1_2_x.ipynb"],
        {("1001",): ["hw.ipynb", "lander.npz"], ("1002",): ["hw_1_2_x.ipynb"]},
    ),
    "Canvas, numbers in a name": (
        ["one_1001_5001_hw.ipynb", "team_3_4_1002_5002_hw.ipynb", "three_1003_5003_hw.ipynb"],
        {("1001",): ["hw.ipynb"], ("1002",): ["hw.ipynb"], ("1003",): ["hw.ipynb"]},
    ),
    "Canvas, namesakes": (
        ["student_1001_5001_hw.ipynb", "student_1002_5002_hw.ipynb"],
        {("1001",): ["hw.ipynb"], ("1002",): ["hw.ipynb"]},
    ),
    "Canvas, anonymous": (
        ["anon_a1B2c_5001_hw.ipynb", "LATE_anon_zzzzz_5002_hw.ipynb"],
        {("anon_a1B2c",): ["hw.ipynb"], ("anon_zzzzz",): ["hw.ipynb"]},
    ),
    "Moodle": (
        ["Student 01_11_assignsubmission_file/a.ipynb", "Student 02_12_assignsubmission_file_/b.ipynb"],
        {("11",): ["a.ipynb"], ("12",): ["b.ipynb"]},
    ),
    "Moodle, flat": (
        ["Student 01_11_assignsubmission_file_a.ipynb", "Student 01_11_assignsubmission_file_lander.npz"],
        {("11",): ["a.ipynb", "lander.npz"]},
    ),
    "Moodle, the default group": (["Default group_assignsubmission_file/a.ipynb"], {("",): ["a.ipynb"]}),
    "Blackboard": (
        [
            "Tabular_s01_attempt_2027-01-03-09-00-00_first.ipynb",
            "Tabular_s01_attempt_2027-01-04-10-30-00.txt",
            "Tabular_s01_attempt_2027-01-04-10-30-00_00_tabular.ipynb",
            "Tabular_s01_attempt_2027-01-04-11-00-00_lander.npz",
            "Tabular_t_02_attempt_2027-01-04-10-31-00_s01_attempt_2028-01-01-00-00-00_x.ipynb",
            "Tabular_u03_attempt_2027-01-04-10-32-00.txt",
        ],
        {
            ("s01",): ["00_tabular.ipynb", "lander.npz"],
            ("t_02",): ["s01_attempt_2028-01-01-00-00-00_x.ipynb"],
            ("u03",): [],
        },
    ),
    "Blackboard, with numbers as Canvas has them": (
        [
            "HW_1_2027001_poging_2027-01-04-10-30-00_a.ipynb",
            "HW_1_2027002_poging_2027-01-04-10-30-00_b.ipynb",
        ],
        {("2027001",): ["a.ipynb"], ("2027002",): ["b.ipynb"]},
    ),
    "Brightspace": (
        [
            "1001-77 - Student 01 - Jan 4, 2027 900 PM/late.ipynb",
            "1001-77 - Student 01 - Jan 4, 2027 1130 AM/early.ipynb",
            "1001-77 - Student 01 - Jan 9, 2027 900 AM/notes.pdf",
            "1002-77 - Student 02-B - Dec 31, 2026 1205 AM/b.ipynb",
            "index.html",
        ],
        {("1001",): ["late.ipynb"], ("1002",): ["b.ipynb"]},
    ),
    "Brightspace, flat": (
        [
            "1001-77 - Student 01 - 04 January, 2027 2100 - hw - Copy 2027 1.ipynb",
            "1001-77 - Student 01 - 04 January, 2027 2100 - lander.npz",
            "1001-77 - Student 01 - 03 January, 2027 2200 - old.ipynb",
            "index.html",
        ],
        {("1001",): ["hw - Copy 2027 1.ipynb", "lander.npz"]},
    ),
    "Gradescope": (
        ["assignment_9_export/submission_7/a.ipynb", "assignment_9_export/submission_metadata.yml"],
        {("007", "008"): ["a.ipynb"]},
    ),
    "nbgrader": (
        [f"submitted/s1/{FIRST}/a.ipynb", "submitted/s1/03_dqn/b.ipynb", "submitted/s2/03_dqn/c.ipynb"],
        {("s1",): ["a.ipynb"]},
    ),
}


def contents(entry):
    with files_in(entry.parts) as files:
        return sorted(str(file.path) for file in files)


@pytest.mark.parametrize("form", ["zip", "unpacked", "zipped again on a Mac", "zipped again on Windows"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_download_is_split_by_id(layout, form, tmp_path):
    names, expected = LAYOUTS[layout]
    files = {name: INDEX.encode() if name.endswith(".yml") else b"" for name in names}
    if "Mac" in form:
        files = {f"all/{name}": data for name, data in files.items()} | {
            "__MACOSX/._all": b"",
            ".DS_Store": b"",
        }
    if "Windows" in form:
        files = {f"all/{name}".replace("/", "\\"): data for name, data in files.items()}
    path = (
        lay_out(tmp_path, files)
        if form == "unpacked"
        else lay_out(tmp_path, {"a.zip": zipped(files)}) / "a.zip"
    )
    entries = entries_in(path, FIRST)
    assert {tuple(one.id for one in entry.students): contents(entry) for entry in entries} == expected
    assert {entry.system for entry in entries} == {layout.split(",")[0]}


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["a.ipynb", "b/hw.ipynb", "c.zip"], ["a.ipynb", "b", "c.zip"]),
        (["a_2030_1_hw.ipynb", "b_2030_1_hw.ipynb"], ["a_2030_1_hw.ipynb", "b_2030_1_hw.ipynb"]),
        (NUMBERED, NUMBERED),
        ([f"only/{FIRST}.ipynb"], ["only"]),
        (["a.ipynb", "b.ipynb", "results/lander.npz"], ["a.ipynb", "b.ipynb", "results"]),
        ([f"{FIRST}.ipynb", "Untitled.ipynb", "results/lander.npz"], ["folder"]),
    ],
)
def test_a_plain_folder_has_an_entry_for_each_student(files, names, tmp_path):
    folder = lay_out(tmp_path / "folder", dict.fromkeys(files, b""))
    assert [entry.name for entry in entries_in(folder, FIRST)] == names


def test_lateness_is_read_from_the_name_or_the_time(tmp_path):
    canvas = lay_out(tmp_path / "canvas", dict.fromkeys(LAYOUTS["Canvas"][0], b""))
    assert [entry.late for entry in entries_in(canvas, FIRST)] == [False, True]
    files = {
        "gradescope/submission_metadata.yml": INDEX,
        f"submitted/s/{FIRST}/timestamp.txt": "2030-03-02 07:30:00 UTC",
    }
    lay_out(tmp_path, files)
    for folder in ("gradescope", "submitted"):
        (entry,) = entries_in(tmp_path / folder, FIRST)
        dues = [None, *(datetime(2030, 3, 2, 7, minute, tzinfo=timezone.utc) for minute in (29, 30))]
        found = [lateness_of(entry, Deadline(FIRST, due, [], {}), Rules()).late for due in dues]
        assert found == [None, True, False]
    for layout, time in (("Blackboard", datetime(2027, 1, 4, 11)), ("Brightspace", datetime(2027, 1, 4, 21))):
        folder = lay_out(tmp_path / layout, dict.fromkeys(LAYOUTS[layout][0], b""))
        assert entries_in(folder, FIRST)[layout == "Brightspace"].submitted_at == time


def test_one_student_with_two_notebooks_is_known_by_the_gradebook(tmp_path):
    folder = lay_out(tmp_path, dict.fromkeys(["one_1001_5001_a.ipynb", "one_1001_5002_b.ipynb"], b""))
    assert [entry.name for entry in entries_in(folder, FIRST, {"1001"})] == ["one"]


def test_a_blackboard_user_name_is_told_from_the_title_by_the_receipt_or_the_gradebook(tmp_path):
    start = "Week_1_s_01_attempt_2027-01-04-10-30-00"
    lay_out(tmp_path, {f"{start}_hw.ipynb": b""})
    assert entries_in(tmp_path, FIRST, {"01", "s_01"})[0].students[0].id == "s_01"
    lay_out(tmp_path, {f"{start}.txt": "Name: Student (One) (s_01)\r\nAssignment: Week_1\r\n"})
    assert entries_in(tmp_path, FIRST)[0].students == (Student("Student (One)", "s_01"),)


@pytest.mark.parametrize(
    ("files", "path", "says"),
    [
        ({}, "missing", "nothing at"),
        ({"class/.DS_Store": b""}, "class", "is empty"),
        ({"a.zip": zipped({"a.ipynb": b"{}"})[:40]}, "a.zip", "download it again"),
        ({"export/submission_metadata.yml": "a: [b"}, "export", "damaged"),
        ({"submitted/s1/03_dqn/a.ipynb": b""}, "submitted", "nbgrader collect"),
        ({"class/1-7 - Student 01 - 04-01-2027 2100/a.ipynb": b""}, "class", "cannot be read for certain"),
    ],
)
def test_a_bad_download_is_refused_with_the_cause(files, path, says, tmp_path):
    with pytest.raises(CourseError, match=says):
        entries_in(lay_out(tmp_path, files) / path, FIRST)


def test_a_group_hands_in_once_for_all_of_its_members(tmp_path):
    names = ["one_1001_5001_a.ipynb", "two_LATE_1002_5002_b.ipynb", "four_1004_5004_c.ipynb"]
    table = "name,canvas_user_id,group_name\nOne,1001,A\nTwo,1002,A\nThree,1003,A\nFour,1004,\n"
    entries = entries_in(lay_out(tmp_path / "class", dict.fromkeys(names, b"")), FIRST)
    alone, group = in_groups(entries, lay_out(tmp_path, {"groups.csv": table}) / "groups.csv")
    assert (alone.name, group.name, group.late) == ("four", "One & Two & Three", True)
    assert contents(group) == ["a.ipynb", "b.ipynb"]


def test_a_groups_name_is_the_same_in_either_unicode_form(tmp_path):
    table = "id,group\n1,\u00c9quipe\n2,E\u0301quipe\n"
    lay_out(tmp_path, {"class/E\u0301quipe.ipynb": b"", "class/other.ipynb": b"", "groups.csv": table})
    _, group = in_groups(entries_in(tmp_path / "class", FIRST), tmp_path / "groups.csv")
    assert [one.id for one in group.students] == ["1", "2"]


@given(st.text("abЖ宿_", min_size=1), st.booleans(), st.integers(1, 10**9), st.text(min_size=1))
def test_no_file_name_lets_a_student_pass_for_another(name, late, id, original):
    first = readings(f"{name}{'_LATE' * late}_{id}_5001_{original}")[0]
    assert (first.student.id, first.original) == (str(id), original)


@given(st.lists(st.text(max_size=3) | st.sampled_from(["a", "A", "a-2", "../a", "a?"]), max_size=8))
def test_everyone_gets_a_name_and_a_page_of_their_own(names):
    students = [entry.students[0] for entry in with_unique_names(Entry((Student(n),), ()) for n in names)]
    assert len({one.name for one in students}) == len({one.page.casefold() for one in students}) == len(names)
    assert not any(set(one.page) & set("/\\:") or one.page.startswith(".") for one in students)

"""Later runs into a folder that has grades, marks and overrides."""

import pytest

from rlcourse.errors import CourseError
from tests.support.classes import CANVAS, MOODLE, Folder, graded, lay_out
from tests.support.courses import private_of
from tests.support.uploads import BLANK, ONE_MISTAKE, SOLVED

OVERRIDES = "student,item,points,reason\n"
RULES = 'late.percent_per_day = 10\nassignments.01.due = "2027-01-04"'


def worksheet(day):
    return MOODLE.replace("(grade)", "(submission)").replace(",-\n", f',"{day} January 2027, 9:05 PM"\n')


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def grade(folder, tmp_path):
    """Grades these files, which are all in one folder, and returns the final grades by key."""

    def grade(files, sheet=None, **options):
        lay_out(tmp_path, {**files, "sheet.csv": sheet or ""})
        path, options["gradebook"] = next(iter(files)).partition("/")[0], sheet and tmp_path / "sheet.csv"
        return {
            one.student.key: one.final.score
            for one in graded(tmp_path / path, folder.path, **options).results
        }

    return grade


def test_a_decision_about_a_group_never_moves_to_the_participant_with_its_number(folder, grade):
    files = {f"class/Team {name}_assignsubmission_file/hw.ipynb": BLANK for name in ("A_77", "B_11")}
    grade(files)
    folder.with_files(overrides=OVERRIDES + "77,softmax,1,For A.\n11,softmax,2,For B.\n")
    with pytest.raises(CourseError, match="give it to `rlgrader grade`"):
        folder.finalised(MOODLE)
    with pytest.raises(CourseError, match=r"overrides.csv, row 3\. Move.*12 for 11"):
        grade(files, MOODLE)
    folder.with_files(overrides=OVERRIDES + "77,softmax,1,For A.\n12,softmax,2,For B.\n")
    assert grade(files, MOODLE) == {"11": 1, "13": 1, "12": 2}


def test_moodles_times_come_with_the_worksheet_and_hold_only_for_the_same_work(folder, grade):
    name = "class/Student 01_11_assignsubmission_file/hw.ipynb"
    folder.with_files(policy=RULES)
    assert grade({name: ONE_MISTAKE}) == {"11": None}
    assert folder.scores(worksheet(5)) == [57] and grade({name: ONE_MISTAKE}) == {"11": 57}
    (result,) = folder.finalised(worksheet(8)).results
    assert result.final.score == 57 and "download the work again" in result.record.concerns[0]
    assert grade({name: SOLVED}) == {"11": None}
    assert folder.scores(worksheet(8)) == [35]


def test_another_weeks_download_changes_nothing(folder, grade):
    grade({f"right/s{n}_100{n}_500{n}_hw.ipynb": BLANK for n in (1, 2)})
    before, other = (folder.path / "graded/class.json").read_bytes(), private_of("00").assignment.release_path
    with pytest.raises(CourseError, match="notebooks are of 00_tabular"):
        grade({f"wrong/s{n}_100{n}_600{n}_hw.ipynb": other.read_bytes() for n in (1, 2)})
    assert (folder.path / "graded/class.json").read_bytes() == before


def test_work_by_hand_needs_a_known_student_and_keeps_their_group(folder, grade, tmp_path):
    files, groups = {"class/one_1001_5001_hw.ipynb": BLANK}, tmp_path / "groups.csv"
    groups.write_text("id,group\n1001,A\n1002,A\n")
    grade(files, groups=groups)
    for sheet in (None, CANVAS):
        with pytest.raises(CourseError, match="No student has the id 'One'"):
            grade({"mailed.ipynb": SOLVED}, sheet, student="One")
    assert grade({"mailed.ipynb": SOLVED}, CANVAS, student="008") == grade(files) == {"1001": 75, "1002": 75}
    groups.write_text("id,group\n1001,A\n1003,A\n")
    with pytest.raises(CourseError, match="has changed since later work"):
        grade(files, groups=groups)


def test_a_notebook_and_a_later_folder_of_its_name_are_one_student(folder, grade):
    grade({"class/a.ipynb": BLANK, "class/b.ipynb": BLANK})
    folder.with_files(overrides=OVERRIDES + "a.ipynb,bonus,1,A typo.\n")
    assert grade({"late/a/hw.ipynb": SOLVED}) == {"a": 76, "b.ipynb": 0}

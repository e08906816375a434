import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlcourse.errors import CourseError
from rlgrader.classroom.entries import Entry, Student
from rlgrader.classroom.gradebooks.moodle import with_worksheet_facts
from rlgrader.classroom.gradebooks.platforms import read_gradebook
from rlgrader.classroom.gradebooks.update import History, read_ids, update_gradebook
from rlgrader.classroom.tables import as_text, csv_bytes, from_text
from tests.support.classes import (
    CANVAS,
    MOODLE,
    WAYS_TO_SAVE,
    WRITTEN,
    Folder,
    grades_in,
    lay_out,
    record_of,
    result_of,
    rows,
)
from tests.support.courses import FIRST

BLACKBOARD = """\
Last Name,First Name,Username,Student ID,Last Access,Availability,Essay [Total Pts: 10 Score] |500,\
Expected Sarsa [Total Pts: 100 Score] |501
01,Student,s01,007,2027-01-04 10:00:00,Yes,9.50,
02,Student,s02,008,2027-01-04 10:00:00,Yes,8.00,Needs Grading
03,Student,s03,009,2027-01-04 10:00:00,Yes,7.00,
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Essay Points Grade <Numeric MaxPoints:10>,\
Expected Sarsa Points Grade <Numeric MaxPoints:100 Weight:8 Category:Labs CategoryWeight:40>,End-of-Line Indicator
#1001,#s01,01,Student,9.5,,#
#1002,#s02,02,Student,8,,#
#1003,#s03,03,Student,7,,#
"""
GERMAN = """\
ID,Vollständiger Name,Anmeldename,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert werden
Teilnehmer/in21,Student Eins,student.eins,a@example.edu,Keine Abgabe,,"10,00",Ja
Teilnehmer/in22,Student Eins,student.eins2,b@example.edu,Zur Bewertung abgegeben,,"10,00",Ja
Teilnehmer/in23,Student Drei,student.drei,c@example.edu,Zur Bewertung abgegeben,,"10,00",Nein
"""
PLATFORMS = {
    "Canvas": (CANVAS, "1002"),
    "Moodle": (MOODLE, "12"),
    "Blackboard": (BLACKBOARD, "s02"),
    "Brightspace": (BRIGHTSPACE, "1002"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, column=None, assignment=FIRST):
        return read_gradebook(lay_out(tmp_path, {"export.csv": content}) / "export.csv", assignment, column)

    return read


@pytest.fixture
def marks(read):
    """The cells of the file to import, by row. It must itself be a gradebook of the same platform."""

    def marks(content, *results, **options):
        update = update_gradebook(read(content), results, History(), **options)
        if not update.filled:
            return {}
        written = read(update.content)
        return {id: row[written.column] for id, row in written.students}

    return marks


def from_moodle(worksheet, name, id, score=50):
    (entry,) = with_worksheet_facts([Entry((Student(name, id),), (), "Moodle")], worksheet)
    return [result_of(one.id, score, "Moodle", name=one.name) for one in entry.students]


def test_the_import_has_only_who_and_this_assignment_and_everyone_left_out_is_listed(read):
    results = [result_of("1001", 87.5), result_of("1002", 0, status="not gradable"), result_of("9", 50)]
    update = update_gradebook(read(CANVAS), results, History())
    assert update.content.decode() == (
        "Student,ID,SIS User ID,SIS Login ID,Section,Expected Sarsa (501)\n"
        "    Points Possible,,,,,100.00\n"
        '"01, Student",1001,007,s01@example.edu,RL 1,87.5\n'
    )
    assert (update.unmatched, update.unfinished, update.absent) == (
        ["student-9"],
        ["student-1002"],
        ["03, Student"],
    )


def test_blackboard_and_brightspace_get_the_files_that_they_ask_for(read):
    update = update_gradebook(read(BLACKBOARD), [result_of("S02", 80, "Blackboard")], History())
    assert update.content.decode().splitlines() == [
        '"Last Name","First Name","Username","Student ID","Expected Sarsa [Total Pts: 100 Score] |501"',
        '"02","Student","s02","008","80"',
    ]
    update = update_gradebook(read(BRIGHTSPACE), [result_of("s02", 80, "nbgrader")], History())
    header, row = rows(update.content.decode())
    assert (header[:2], header[3:], row) == (
        ["OrgDefinedId", "Username"],
        ["End-of-Line Indicator"],
        ["#1002", "#s02", "80", "#"],
    )


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("system", PLATFORMS)
def test_an_export_that_went_through_a_spreadsheet_gives_the_same_marks(marks, system, way):
    text, id = PLATFORMS[system]
    found = marks(WAYS_TO_SAVE[way](text), result_of(id, 87.5, system, name="Student 02"))
    assert found == {id: "87,5" if "European" in way else "87.5"}


def test_a_worksheets_columns_may_be_in_any_order(marks):
    reversed_ = csv_bytes(row[::-1] for row in rows(MOODLE))
    assert marks(reversed_, result_of("12", 5, "Moodle", name="02 Student")) == {"12": "5"}


def test_of_two_namesakes_in_a_german_worksheet_the_one_who_handed_in_gets_the_mark(read, marks):
    assert marks(GERMAN, *from_moodle(read(GERMAN), "Student Eins", "22", 85)) == {"22": "8,5"}


def test_a_groups_number_never_passes_for_a_participants(read, marks):
    for text in (MOODLE, re.sub(r'Group,|"Team .",', "", MOODLE)):
        assert marks(text, *from_moodle(read(text), "Team C", "13")) == {}
        assert marks(text, result_of("13", 50, "Moodle", name="Team C")) == {}


@pytest.mark.parametrize(
    ("name", "id"), [("Default group", ""), (unicodedata.normalize("NFD", "Équipe"), "12")]
)
def test_a_group_gets_its_members_from_the_worksheet(read, marks, name, id):
    text = MOODLE.replace("Team A", unicodedata.normalize("NFC", name))
    assert marks(text, *from_moodle(read(text), name, id)) == {"11": "50", "13": "50"}


def test_blind_marking_has_no_names(read, marks):
    text = re.sub(r'"Full name",|"Student 0.",', "", MOODLE)
    assert marks(text, *from_moodle(read(text), "Participant", "12")) == {"12": "50"}


def test_a_locked_row_is_named(read):
    english = MOODLE.replace('"Last modified (grade)"', "Grade can be changed").replace(",-\n", ",No\n")
    for text, name, id in ((english, "Student 03", "13"), (GERMAN, "Student Drei", "23")):
        update = update_gradebook(read(text), from_moodle(read(text), name, id), History())
        assert (update.filled, update.locked) == (0, [name])


def test_a_first_row_with_no_maximum_takes_that_of_the_others(marks):
    text = MOODLE.replace("100.00", "", 1).replace("100.00", "20.00")
    results = [result_of(f"1{n}", 100, "Moodle", name=f"Student 0{n}") for n in (1, 2)]
    assert marks(text, *results) == {"11": "20", "12": "20"}


def test_moodles_worksheet_supplies_times_and_extensions(read):
    text = MOODLE.replace("(grade)", "(submission)").replace(",-\n", ',"Monday, 4 January 2027, 9:05 PM"\n')
    text = text.replace(
        '"Submitted for grading",', '"Submitted - Extension granted until: Friday, 8 January 2027, 1:00 PM",'
    )
    entries = [Entry((Student(f"Student 0{n}", f"1{n}"),), (), "Moodle") for n in (1, 2)]
    first, second = with_worksheet_facts(entries, read(text))
    assert (first.late, str(first.extended_to), first.students[0].email) == (
        False,
        "2027-01-08 13:00:00",
        "s01@example.edu",
    )
    assert (second.late, str(second.submitted_at), second.extended_to) == (True, "2027-01-04 21:05:00", None)


def test_ids_decide_and_never_names_or_another_systems_numbers(marks):
    results = [
        result_of("1001", 1, "Moodle", name="01, Student"),
        result_of("8", 2, "Gradescope"),
        result_of("S03@example.edu", 3, "nbgrader"),
    ]
    assert marks(CANVAS, *results) == {"1002": "2", "1003": "3"}


def test_brightspaces_inner_ids_are_paired_by_a_person(read, marks, tmp_path):
    # The first id happens to equal another student's institutional id.
    results = [
        result_of(id, 50, "Brightspace", name=f"Student 0{n}") for n, id in enumerate(["1003", "71", "72"], 1)
    ]
    assert marks(BRIGHTSPACE, *results) == marks(BRIGHTSPACE, results[0]) == {}
    suggested = update_gradebook(read(BRIGHTSPACE), results, History()).suggested_ids.decode()
    for save in WAYS_TO_SAVE.values():
        ids = read_ids(lay_out(tmp_path, {"ids.csv": save(suggested)}) / "ids.csv")
        assert ids == {"1003": "1001", "71": "1002", "72": "1003"}
    assert list(marks(BRIGHTSPACE, *results[:2], ids=ids)) == ["1001", "1002"]
    assert marks(BRIGHTSPACE, result_of("71", 5, "Brightspace", name="1002_Student 02")) == {"1002": "5"}


def test_namesakes_get_no_suggestion(read):
    update = update_gradebook(
        read(BRIGHTSPACE.replace(",02,", ",01,")),
        [result_of("7", 5, "Brightspace", name="Student 01")],
        History(),
    )
    assert rows(update.suggested_ids.decode())[1] == ["7", "Student 01", "", ""]


def test_the_column_is_found_by_whole_words_or_asked_for(read):
    assert read(CANVAS, "500").column == read(CANVAS, "essay").column == 5
    assert (read(BLACKBOARD, "500").maximum, read(BRIGHTSPACE, "essay").maximum) == ("10", "10")
    with pytest.raises(CourseError, match=r"--column.*Support \(500\)"):
        read(CANVAS.replace("Essay", "Support"), assignment="05_ppo")
    # The only column may be another assignment's.
    with pytest.raises(CourseError, match=r"--column.*Essay \(500\)"):
        read(CANVAS.replace("Expected Sarsa (501)", "Notes"))


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (CANVAS.encode("cp1251"), "CSV UTF-8"),
        (CANVAS[: CANVAS.index("03, St") + 3], "cut off"),
        (CANVAS.replace("1003", "1002"), "shares the id 1002"),
        (CANVAS.replace("1003", "1.00E+03"), "no whole number"),
        (CANVAS.replace("100.00", '"1,000"'), "unclear"),
        (MOODLE.replace("100.00", "").replace("Maximum Grade", "Scale"), "graded in points"),
        (MOODLE.replace("100.00", "20.00", 1), "100.00 and 20.00"),
        (BLACKBOARD.replace("100 Score", "100 Percentage"), "does not hold points"),
        (BLACKBOARD.replace("s03", "2.03E+09"), "no whole number"),
        (BRIGHTSPACE.replace("OrgDefinedId,Username", "A,B"), "no OrgDefinedId or Username"),
        ("name,mark\na,1\n", "is not a Canvas gradebook"),
    ],
)
def test_a_doubtful_export_is_refused_with_the_cause(read, content, says):
    with pytest.raises(CourseError, match=says):
        read(content)


def canvas_with(*cells, maximum=100):
    students = "".join(f"s,{id},RL,{cell}\n" for id, cell in enumerate(cells, 1))
    return f"Student,ID,Section,Expected Sarsa (501)\nPoints Possible,,,{maximum}\n{students}"


def test_a_typed_zero_stays_although_an_earlier_run_gave_zero(tmp_path):
    folder = Folder(tmp_path).holding(record_of("1", 0))
    assert folder.scores(canvas_with("")) == [0]
    assert folder.holding(record_of("1", 100)).scores(canvas_with(0)) == [100]
    assert folder.imports() == {"1": "100"}

    published = folder.finalised(canvas_with(0))
    assert (folder.imports(), published.update.kept) == ({}, ["student-1 (0, and not 100)"])
    assert (
        published.results[0].final.score is None
        and "may have typed" in published.results[0].final.problems[0]
    )
    folder.with_files(overrides="student,item,points,reason\n1,total,0,It was copied.\n")
    assert (folder.scores(canvas_with(0)), folder.imports()) == ([0], {})


def test_a_mark_that_was_changed_in_the_gradebook_shows_everywhere_until_it_is_overwritten(tmp_path):
    folder = Folder(tmp_path).holding(record_of("1", 82), record_of("2", 82))
    folder.finalised(canvas_with("", "", maximum=50))
    assert folder.scores(canvas_with(45, "EX", maximum=50)) == folder.scores() == [90, 82]
    reason = "The total was changed from 82 to 90: It was entered in the gradebook."
    assert grades_in(folder.path)["student-1"]["why"] == [reason] and folder.imports() == {}
    for name in ("feedback/1.html", "report.html", "grades.csv"):
        assert reason in (folder.path / name).read_text()
    assert folder.scores(canvas_with(45, "EX", maximum=50), overwrite=True) == [82, 82]
    assert folder.imports() == {"1": "41"}


def test_one_export_can_be_used_again_whether_or_not_its_file_was_imported(tmp_path):
    folder, export = Folder(tmp_path).holding(record_of("1", 60), record_of("2", 60)), tmp_path / "export.csv"
    folder.finalised(canvas_with("", ""))
    folder.holding(record_of("1", 70)).finalised(canvas_with(60, 60))
    assert (folder.scores(gradebook=export), folder.imports()) == ([70, 60], {"1": "70"})
    assert (folder.holding(record_of("1", 60)).scores(gradebook=export), folder.imports()) == (
        [60, 60],
        {"1": "60"},
    )


@pytest.mark.parametrize(("maximum", "cell"), [(130, "117"), (50, "45"), (100, "90")])
def test_every_column_gets_the_same_share_and_nothing_before_the_marking_is_done(tmp_path, maximum, cell):
    folder = Folder(tmp_path).holding(record_of("1", 100)).with_files(policy=WRITTEN)
    assert (folder.scores(canvas_with("", maximum=maximum)), folder.imports()) == ([None], {})
    folder.with_files(marks_a="student,question,points\n1,frozen,17\n1,truncation,0\n")
    assert (folder.scores(canvas_with("", maximum=maximum)), folder.imports()) == ([117], {"1": cell})


def test_an_import_that_is_out_of_date_is_put_away(tmp_path):
    folder = Folder(tmp_path).holding(record_of("1", 60))
    folder.finalised(canvas_with(""))
    assert folder.finalised().history is None and folder.imports() == {"1": "60"}
    history = folder.holding(record_of("1", 70)).finalised().history
    assert (history / "gradebook.csv").exists() and not (folder.path / "gradebook.csv").exists()


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 50, 100]), st.booleans(), st.sampled_from([None, 0, 50, 77])),
        max_size=6,
    )
)
def test_no_order_of_regrading_importing_and_typing_replaces_a_typed_mark(tmp_path_factory, steps):
    """The exception is a typed number that equals our last grade: the two cannot be told apart."""
    path, history = tmp_path_factory.mktemp("canvas") / "export.csv", History()
    cell, last_given, is_typed = "", None, False
    for number, (score, is_imported, typed) in enumerate(steps):
        path.write_text(canvas_with(cell))
        update = update_gradebook(read_gradebook(path, FIRST), [result_of("1", score)], history, str(number))
        assert not (update.filled and is_typed)
        history, last_given = update.history, score if update.filled else last_given
        cell = score if update.filled and is_imported else cell
        if typed is not None:
            cell, is_typed = typed, typed != last_given


@given(st.text(st.sampled_from('=+-@ \t\r\n;"a1'), max_size=8))
def test_no_name_becomes_a_formula(name):
    assert not any(
        part.strip(' "').startswith(tuple("=+-@")) for part in re.split("[;\t\r\n]", as_text(name))
    )
    assert from_text(as_text(name)) == name

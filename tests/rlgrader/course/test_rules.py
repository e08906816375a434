import shutil
import sys
import zipfile
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlcourse.errors import CourseError
from rlgrader.building.packages import build_packages
from rlgrader.course.rules import LateRule, Rules
from rlgrader.course.times import parse_time
from tests.support.classes import lay_out
from tests.support.courses import COURSE, FIRST, NAMES, ROOT, copy_course, private_of, run


def rules_of(folder, text):
    return Rules.of(COURSE, lay_out(folder, {"course.toml": text}) / "grades" / "01")


def test_the_file_that_ships_changes_nothing_and_its_examples_hold(tmp_path):
    assert Rules.of(COURSE) == Rules()
    lines = (ROOT / "course.toml").read_text().splitlines()
    text = "\r\n".join(line.removeprefix("# ") for line in lines if " = " in line or "[" in line)
    rules = rules_of(tmp_path, f"\ufeff{text}")
    assert (rules.released, rules.late) == (NAMES[:2], LateRule(10, 3, 5))
    assert [due.isoformat() for due in rules.due.values()] == [
        "2030-02-01T23:59:00+01:00",
        "2030-02-15T23:59:59+01:00",
    ]
    assert [list(private_of(name).points_under(rules).values()) for name in NAMES[:3]] == [
        [5] * 3,
        [4, 3, 3],
        [0] * 3,
    ]


@pytest.mark.parametrize(
    "due", ["2030-02-01 23:59:59", "2030-02-01", '"1 Feb 2030"', "2030-02-02T00:59:59+01:00"]
)
def test_a_due_date_may_be_written_as_toml_or_people_do(tmp_path, due):
    rules = rules_of(tmp_path, f'timezone = "UTC"\nassignments.expected_sarsa.due = {due}')
    assert rules.due == {FIRST: datetime(2030, 2, 1, 23, 59, 59, tzinfo=timezone.utc)}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("released = [00_tabular]", "line 1"),
        ('released = ["00_tabula"]', "no assignment called '00_tabula'"),
        ("[late]\npercent = 10", "unknown field `percent`"),
        ("late.percent_per_day = 110", "late.percent_per_day"),
        ('timezone = "Berlin/Europe"', "no time zone"),
        ('assignments.01.due = "02/03/2030"', "more than one day"),
        ("assignments.01.written = { frozn = 3 }", "no question 'frozn'"),
        ("assignments.01.written = -3", "written"),
        ("assignments.01.written = 1\nassignments.expected_sarsa.written = 2", "two sections"),
        ("format = 2", "format"),
        ("# ü".encode("cp1252"), "UTF-8"),
    ],
)
def test_an_error_in_the_file_is_named(tmp_path, text, says):
    with pytest.raises(CourseError, match=f"course.toml.*{says}"):
        private_of(FIRST).points_under(rules_of(tmp_path, text))


@given(
    st.integers(0, 10**7),
    st.sampled_from(["%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M"]),
)
def test_a_time_is_read_rightly_or_refused(minutes, form):
    time = datetime(2027, 1, 1) + timedelta(minutes=minutes)
    if "/" not in form or time.day > 12 or time.day == time.month:
        assert parse_time(f"{time:{form}}") == time
    else:
        with pytest.raises(ValueError, match="more than one day"):
            parse_time(f"{time:{form}}")


@pytest.mark.slow
def test_a_kit_holds_only_released_weeks_and_the_next_one_keeps_all_work(tmp_path):
    course, home = copy_course(tmp_path / "course"), tmp_path / "student"

    def install(released):
        """As the manual says. Returns the names in the wheel, and what a command of the student's prints."""
        shutil.unpack_archive(
            build_packages(lay_out(course, {"course.toml": f"released = {released}"}))[0], home
        )
        wheel = home / (home / "requirements.txt").read_text().split()[-1]
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--upgrade"]
        run(*pip, "--target", tmp_path / "packages", wheel)
        for command in (["start", ".", "--no-launch"], ["check"]):
            printed = run(
                sys.executable, "-m", "rlcourse", *command, cwd=home, PYTHONPATH=tmp_path / "packages"
            )
        archives = wheel, home / "notebooks-for-colab.zip"
        return " ".join(name for path in archives for name in zipfile.ZipFile(path).namelist()), printed

    names, printed = install(["00"])
    later = [part for name in NAMES[1:] for part in (name, f"assignments/{name[3:]}")]
    assert not [part for part in (*later, "lander.npz", "study.npz", "dqn.npz") if part in names]
    assert printed.split() == ["00_tabular", "not", "started"]

    work = home / NAMES[0] / f"{NAMES[0]}.ipynb"
    mine = work.read_text().replace("raise NotImplementedError()", "return 'mine'")
    work.write_text(mine)
    names, printed = install(["00", "01"])
    assert "lander.npz" in names and "study.npz" not in names and f"{FIRST}  not started" in printed
    assert work.read_text() == mine and len(list(home.rglob("*.ipynb"))) == 2

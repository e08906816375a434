from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlgrader.classroom.lateness import Deadline, lateness_by_student
from rlgrader.course.rules import LateRule, Rules
from tests.support.classes import Folder, record_of

RULES = 'timezone = "Europe/Berlin"\n[late]\npercent_per_day = 10\ngrace_minutes = 5\n'
DUE = '[assignments.01]\ndue = "2030-10-26 23:00"\n'  # Summer time ends in the night that follows.
FREE_DAYS = f'{RULES}free_days = 2\n{DUE}[assignments.00]\ndue = "2030-10-01"\n'
EXTENSIONS = "student,days,due,handed_in,reason\n"


def handed_in(time, id="1", system="Blackboard", score=80):
    return record_of(id, score, system, submitted_at=datetime.fromisoformat(time))


@pytest.mark.parametrize(
    ("time", "score"),
    [
        ("2030-10-26 23:05", 80),
        ("2030-10-26 23:06", 70),
        ("2030-10-26 21:00+00:00", 80),
        ("2030-10-26 22:00+00:00", 70),
        ("2030-10-27 22:59", 70),
        ("2030-10-27 23:01", 60),
        ("2030-12-01 00:00", 0),
    ],
)
def test_each_day_or_part_of_one_costs_its_share(tmp_path, time, score):
    assert Folder(tmp_path).holding(handed_in(time)).with_files(policy=RULES + DUE).scores() == [score]


def test_with_no_rule_lateness_is_only_recorded(tmp_path):
    (result,) = Folder(tmp_path).holding(handed_in("2031-01-01")).with_files(policy=DUE).finalised().results
    assert (result.final.score, result.final.lateness.late) == (80, True)


@pytest.mark.parametrize(
    ("row", "score"),
    [
        ("1,2", 70),
        ("1,,2030-10-29", 80),
        ("1,,29/10/2030 9:00 AM", 70),
        ("1,,,2030-10-26 20:00", 80),
        ("2,3", 80),
    ],
)
def test_an_extension_moves_the_deadline_of_the_whole_group(tmp_path, row, score):
    folder = Folder(tmp_path).holding(handed_in("2030-10-29 12:00", ("1", "2")))
    assert folder.with_files(policy=RULES + DUE, extensions=EXTENSIONS + row).scores() == [score] * 2


def test_canvas_is_left_to_its_own_policy_and_other_late_work_waits_for_its_time(tmp_path):
    folder = Folder(tmp_path).holding(
        record_of("1", 80, late=True), record_of("2", 80, "Moodle", late=True, in_worksheet=True)
    )
    assert folder.with_files(policy=RULES + DUE).scores() == [80, None]
    assert folder.with_files(extensions=EXTENSIONS + "2,,,2030-10-28 10:00").scores() == [80, 60]


def test_free_days_are_spent_in_order_and_an_earlier_extension_gives_them_back(tmp_path):
    second = Folder(tmp_path).holding(handed_in("2030-10-28 12:00"), handed_in("2030-10-01", "2"))
    first, _ = second.with_files(policy=FREE_DAYS).finalised().results
    assert first.final.score is None and "00_tabular was due earlier" in first.final.problems[0]

    earlier = Folder(tmp_path, "00_tabular").holding(handed_in("2030-10-02 12:00"))
    assert (earlier.scores(), second.scores()) == ([80], [70, 80])
    earlier.with_files(extensions=EXTENSIONS + "1,1")
    assert second.scores() == [80, 80]


def test_moodles_students_are_followed_by_their_address_since_their_numbers_change(tmp_path):
    def moodle(time, id, email):
        record = handed_in(time, id, "Moodle")
        return replace(
            record, entry=replace(record.entry, students=(replace(record.entry.students[0], email=email),))
        )

    Folder(tmp_path, "00_tabular").holding(moodle("2030-10-03 12:00", "1", "b@example.edu"))
    late = [
        moodle("2030-10-27 12:00", *who)
        for who in (("1", "a@example.edu"), ("2", "b@example.edu"), ("3", ""))
    ]
    assert Folder(tmp_path).holding(*late).with_files(policy=FREE_DAYS).scores() == [80, 70, None]


@given(st.lists(st.integers(0, 4), min_size=1, max_size=5), st.integers(0, 6))
def test_a_term_spends_just_the_free_days_that_are_needed_and_there(days, allowed):
    policy = Rules(zone=timezone.utc, late=LateRule(10, allowed))
    dues = [datetime(2030, 1, 1, tzinfo=timezone.utc) + timedelta(weeks=week) for week in range(len(days))]
    term = [
        Deadline(str(due), due, [record_of("1", 0, submitted_at=due + timedelta(late)).entry], {})
        for due, late in zip(dues, days, strict=True)
    ]
    free = [lateness_by_student(one, policy, lambda: term[::-1])["1"].free_days for one in term]
    assert all(sum(free[:end]) == min(sum(days[:end]), allowed) for end in range(len(days) + 1))


def test_work_that_the_rule_cannot_reach_is_counted(tmp_path):
    folder = Folder(tmp_path).holding(record_of("1", 80, "folder"), handed_in("2030-10-01", "2"))
    assert [folder.with_files(policy=rules).finalised().untimed for rules in (DUE, RULES + DUE)] == [0, 1]

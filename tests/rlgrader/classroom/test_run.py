"""Grading a class from start to finish, again, and with interruptions."""

import csv
import os
import re
import signal
import subprocess
import time
from dataclasses import replace

import psutil
import pytest

from rlcourse.errors import CourseError
from rlcourse.notebooks.notebook import Notebook
from rlcourse.scoring.submission import Submission
from rlcourse.storage import zipped
from rlgrader.classroom.process_pool import in_parallel
from rlgrader.classroom.store import INDEX, Store
from rlgrader.course.private import Private
from rlgrader.grading.cache import Cache
from rlgrader.grading.grader import Grader
from tests.support.classes import (
    ASSIGNMENT,
    CANVAS,
    MOODLE,
    Folder,
    falling_lander,
    graded,
    grades_in,
    lay_out,
)
from tests.support.courses import FIRST, ROOT, run
from tests.support.fragile import fragile_tool, unlucky_tool
from tests.support.uploads import BLANK, ONE_MISTAKE, SOLVED


def test_a_regrade_grades_only_what_changed_and_lists_it(tmp_path, monkeypatch):
    files = {
        "one_1001_5001_hw.ipynb": ONE_MISTAKE,
        "two_LATE_1002_5002_hw.ipynb": BLANK,
        "x_1003_5003_a.pdf": b"",
    }
    download, out, export = tmp_path / "submissions.zip", Folder(tmp_path).path, tmp_path / "canvas.csv"
    lay_out(tmp_path, {download.name: zipped(files), export.name: CANVAS})
    assert graded(download, out, gradebook=export).reused == 0
    first = grades_in(out)
    assert [(one["score"], one["late"]) for one in first.values()] == [(67, False), (0, True), (0, False)]
    assert export.read_text() == CANVAS

    # The instructor imports the marks, a student hands in again, and another drops out.
    assert Folder(tmp_path).imports() == {"1001": "67", "1002": "0"}
    export.write_text(CANVAS.replace("9.50,,", "9.50,67.00,").replace("EX,,", "EX,0.00,"))
    del files["x_1003_5003_a.pdf"]
    download.write_bytes(zipped({"one_1001_5009_hw-1.ipynb": SOLVED, **files}))
    calls, grade = [], Grader.grade
    monkeypatch.setattr(Grader, "grade", lambda self, *given: calls.append(given[0]) or grade(self, *given))
    finished = graded(download, out, gradebook=export, fresh=True)
    assert (calls, finished.reused) == (["one"], 1)
    assert [(one.student, one.before, one.after, one.exercises) for one in finished.changes] == [
        ("one", "67", "75", ("softmax",)),
        ("x", "not gradable", "not there", ()),
    ]
    assert Folder(tmp_path).imports() == {"1001": "75"}
    assert grades_in(finished.history) == first
    assert sorted(page.name for page in (out / "feedback").iterdir()) == ["one_1001.html", "two_1002.html"]


@pytest.mark.slow
def test_a_late_file_joins_the_others_and_no_older_download_undoes_it(tmp_path):
    files = {"all/one_1001_5001_hw.ipynb": BLANK, "all/two_1002_5002_hw.ipynb": BLANK}
    files |= {"two_LATE_1002_5009_hw.ipynb": SOLVED, "mailed.ipynb": ONE_MISTAKE, "canvas.csv": CANVAS}
    out = lay_out(tmp_path, files) / "out"

    def scores(path, **options):
        graded(tmp_path / path, out, **options)
        assert all((out / one["feedback"]).exists() for one in grades_in(out).values())
        return {one["id"]: one["final_score"] for one in grades_in(out).values()}

    assert scores("all") == {"1001": 0, "1002": 0}
    page = (out / "feedback" / "one_1001.html").read_bytes()
    assert scores("two_LATE_1002_5009_hw.ipynb") == {"1001": 0, "1002": 75}
    assert (out / "feedback" / "one_1001.html").read_bytes() == page
    assert scores("mailed.ipynb", student="1001") == {"1001": 67, "1002": 75}
    finished = graded(tmp_path / "mailed.ipynb", out, student="009", gradebook=tmp_path / "canvas.csv")
    assert (finished.update.filled, finished.results[0].student.name) == (3, "03, Student")
    assert graded(tmp_path / "all", out).outdated == ["one", "two"]
    assert scores("all") == {"009": 67, "1001": 67, "1002": 75}
    assert scores("all", fresh=True) == {"1001": 0, "1002": 0}


def test_a_group_stays_one_when_the_worksheet_is_not_given_again(tmp_path):
    lay_out(tmp_path, {"class/Team A_12_assignsubmission_file/hw.ipynb": BLANK, "sheet.csv": MOODLE})

    def ids(**options):
        return [one.student.id for one in graded(tmp_path / "class", tmp_path / "out", **options).results]

    assert [ids(), ids(gradebook=tmp_path / "sheet.csv"), ids()] == [["12"], ["11", "13"], ["11", "13"]]


def test_a_kept_grade_depends_on_the_fixtures_and_on_all_of_the_submission(tmp_path, monkeypatch):
    notebook, lander = Notebook.parse(SOLVED, "a.ipynb"), (("lander", falling_lander().to_bytes()),)
    submissions = [
        Submission(notebook),
        Submission(notebook, lander),
        Submission(replace(notebook, embedded=lander)),
    ]
    submissions.append(Submission(Notebook.parse(ONE_MISTAKE, "a.ipynb")))
    caches = [Cache.open(tmp_path, Private(ASSIGNMENT))]
    monkeypatch.setattr(
        Private, "hidden_path", lay_out(tmp_path, {"hidden.npz": "another term"}) / "hidden.npz"
    )
    caches.append(Cache.open(tmp_path, Private(ASSIGNMENT)))
    assert len({cache.path_for(one) for cache in caches for one in submissions}) == 8


def test_a_fault_is_no_zero_and_is_tried_again(tmp_path, monkeypatch):
    students = lay_out(tmp_path / "class", {"=SUM(A1).ipynb": SOLVED})
    with monkeypatch.context() as patch:
        patch.setattr(Grader, "examine", lambda *_: 1 / 0)
        graded(students, tmp_path / "out")
    (row,) = csv.DictReader((tmp_path / "out" / "grades.csv").read_text("utf-8-sig").splitlines())
    assert (row["student"], row["status"], row["score"]) == ("'=SUM(A1).ipynb", "grader fault", "")
    assert grades_in(tmp_path / "out")["=SUM(A1).ipynb"]["score"] is None
    assert graded(students, tmp_path / "out").results[0].final.score == 75


def test_every_member_of_a_group_gets_its_grade(tmp_path):
    index = "submission_1:\n  :submitters:\n  - :name: a\n    :sid: '007'\n  - :name: b\n    :sid: '009'\n"
    files = {"export/submission_metadata.yml": index, "export/submission_1/hw.ipynb": SOLVED, "c.csv": CANVAS}
    finished = graded(lay_out(tmp_path, files) / "export", tmp_path / "out", gradebook=tmp_path / "c.csv")
    grades = grades_in(tmp_path / "out")
    assert [(one["score"], one["group"]) for one in grades.values()] == [(75, ["b"]), (75, ["a"])]
    assert all((tmp_path / "out" / one["feedback"]).exists() for one in grades.values())
    assert finished.update.filled == 2


@pytest.mark.parametrize(
    ("out", "gradebook", "says"),
    [
        ("class/out", None, "inside the submissions"),
        ("other", None, "a folder of its own"),
        ("site", None, "write over"),
        (".", "gradebook.csv", "write over"),
    ],
)
def test_nothing_of_the_instructors_is_written_over(out, gradebook, says, tmp_path):
    lay_out(tmp_path, {"class/a.ipynb": BLANK, "other/grades.json": "[1]", "gradebook.csv": CANVAS})
    lay_out(tmp_path, {"site/report.html": "<p>The instructor's own.</p>"})
    with pytest.raises(CourseError, match=says):
        graded(tmp_path / "class", tmp_path / out, gradebook=gradebook and tmp_path / gradebook)


def outputs_in(out):
    """A run writes the index twice, so its content may be either version, but must be complete."""
    assert not Store(out).exists() or Store(out).read().records
    files = (
        path
        for path in out.rglob("*")
        if path.is_file() and path.suffix != ".partial" and path != out / INDEX
    )
    return {str(path.relative_to(out)): path.read_bytes() for path in files}


@pytest.mark.slow
def test_killing_the_grader_leaves_whole_files_and_the_rerun_gives_the_same_grades(tmp_path):
    notebooks = [SOLVED, ONE_MISTAKE, BLANK]
    files = {f"class/s_{1001 + n}_{5001 + n}_hw{n}.ipynb": notebooks[n % 3] for n in range(6)}
    lay_out(tmp_path, {**files, "canvas.csv": CANVAS})
    graded(tmp_path / "class", tmp_path / "whole", gradebook=tmp_path / "canvas.csv")
    whole, out = outputs_in(tmp_path / "whole"), tmp_path / "out"
    command = [
        "rlgrader",
        "grade",
        FIRST,
        tmp_path / "class",
        "--out",
        out,
        "--gradebook",
        tmp_path / "canvas.csv",
        "-j2",
    ]

    for number, stop in enumerate([signal.SIGKILL, signal.SIGINT, signal.SIGTERM], 1):
        grader = subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, start_new_session=True)
        while len(list(out.glob(".cache/*.json"))) < number and grader.poll() is None:
            time.sleep(0.005)
        children = psutil.Process(grader.pid).children(recursive=True)
        (os.killpg if stop == signal.SIGINT else os.kill)(grader.pid, stop)  # Ctrl-C reaches the workers too.
        assert b"Traceback" not in grader.communicate()[1]
        assert all(whole[name] == content for name, content in outputs_in(out).items())
        alive = psutil.wait_procs(children, timeout=0)[1]
        while any(map(is_running, alive)):
            time.sleep(0.05)

    assert re.search("grades still hold: [3-6]", run(*command, cwd=ROOT))
    assert outputs_in(out) == whole


def is_running(process):
    try:
        assert time.time() < process.create_time() + 300, "it was left behind"
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_dying_in_the_middle_of_any_write_loses_nothing(tmp_path, monkeypatch):
    """Signals rarely land inside a write, so each write in turn is made to stop half way and end the run."""
    lay_out(tmp_path, {"class/a_1001_5001_a.pdf": "", "class/b_1002_5002_b.pdf": "", "canvas.csv": CANVAS})

    def grade(out):
        graded(tmp_path / "class", out, gradebook=tmp_path / "canvas.csv")
        return outputs_in(out)

    whole = grade(tmp_path / "whole")
    for last in range(len(whole) + 2):
        out, writes = tmp_path / f"out-{last}", iter(range(last, -1, -1))

        def write_bytes(path, content, writes=writes):
            with path.open("wb") as file:
                if not next(writes):
                    file.write(content[: len(content) // 2])
                    raise SystemExit
                file.write(content)

        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(type(out), "write_bytes", write_bytes)
            patch.setattr(type(out), "unlink", lambda *_, **__: None)
            grade(out)
        assert len(outputs_in(out)) == max(last - 2, 0) and outputs_in(out).items() <= whole.items()
        (partial,) = out.rglob("*.partial")
        partial.rename(partial.with_name(".left.99999999.partial"))
        assert grade(out) == whole and not list(out.rglob("*.partial"))


def test_a_job_whose_process_dies_once_is_done_again(tmp_path):
    marks = [tmp_path / name for name in "ab"]
    assert dict(in_parallel(unlucky_tool, marks, 2)) == dict.fromkeys(marks, "done")


def test_a_process_that_dies_costs_only_its_own_job():
    assert dict(in_parallel(fragile_tool, [1, 2, 3, 4], 2)) == {1: 1, 2: None, 3: 9, 4: 16}

"""What the machine does is never held against a student."""

import os
import signal
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner

from rlcourse.errors import GraderFault
from rlcourse.scoring import process
from rlgrader.cli import main
from rlgrader.demo.submissions import notebook_bytes
from rlgrader.grading.grader import open_grader
from tests.support.classes import ASSIGNMENT, graded, grades_in, lay_out
from tests.support.courses import FIRST
from tests.support.habits import softmax_doing
from tests.support.uploads import SOLVED
from tests.support.work import failures, grade_cells

# A right answer that takes a second, in which something can happen to its process.
UNHURRIED = softmax_doing(
    "if not DONE: DONE.append(open('working', 'w')); time.sleep(1)", "import time\nDONE = []"
)


@pytest.fixture
def grader():
    with open_grader(ASSIGNMENT) as own:
        yield own


def disturbed(grader, disturb, times=1):
    """The grader, with `disturb(process)` called while that answer runs."""
    left = [times]

    def watch(worker, over):
        while not over.wait(0.01):
            if left[0] and (worker.folder / "working").exists():
                left[0] -= 1
                return disturb(worker.process)

    @contextmanager
    def launch(*arguments):
        with grader.launch(*arguments) as worker:
            over = threading.Event()
            threading.Thread(target=watch, args=(worker, over)).start()
            try:
                yield worker
            finally:
                over.set()

    return replace(grader, launch=launch), left


@pytest.mark.sampled
@pytest.mark.parametrize(
    "disturb",
    [
        psutil.Process.kill,
        psutil.Process.terminate,
        lambda worker: worker.send_signal(signal.SIGINT),
        lambda worker: worker.parent().kill(),
        psutil.Process.suspend,
    ],
    ids=["killed", "terminated", "interrupted", "its server killed", "suspended for good"],
)
def test_a_worker_that_is_ended_from_outside_is_tried_again(grader, disturb, monkeypatch):
    monkeypatch.setattr(process, "STALLED_SECONDS", 3)
    grader, left = disturbed(grader, disturb)
    assert (failures(grade_cells(grader, UNHURRIED)), left) == ({}, [0])


def test_a_worker_that_is_killed_every_time_is_the_graders_fault(grader):
    with pytest.raises(GraderFault, match=r"killed from outside \(SIGKILL\)"):
        grade_cells(disturbed(grader, psutil.Process.kill, times=99)[0], UNHURRIED)


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [7, pytest.param(125, marks=pytest.mark.slow)])
def test_a_machine_that_is_paused_takes_no_points(tmp_path, seconds):
    lay_out(tmp_path, {"class/a.ipynb": notebook_bytes(UNHURRIED)})
    command = ["rlgrader", "grade", FIRST, tmp_path / "class", "--out", tmp_path / "out"]
    with psutil.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path)}) as grader:
        while not any(tmp_path.glob("rlgrader-*/working")):
            assert grader.poll() is None
            time.sleep(0.01)
        everything = [grader, *grader.children(recursive=True)]
        for one in everything:
            one.suspend()
        time.sleep(seconds)
        for one in everything:
            with suppress(psutil.NoSuchProcess):
                one.resume()
    assert grades_in(tmp_path / "out")["a.ipynb"]["score"] == 75


def test_a_full_disk_is_a_fault_and_is_not_kept_as_a_grade(tmp_path, monkeypatch):
    students = lay_out(tmp_path / "class", {"a.ipynb": SOLVED})
    with monkeypatch.context() as patch:
        patch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=0))
        (result,) = graded(students, tmp_path / "out").results
    assert (result.record.status, result.final.score) == ("grader fault", None)
    assert result.record.notes[0].endswith("is full.")
    assert graded(students, tmp_path / "out").results[0].final.score == 75


def test_a_full_disk_under_the_outputs_is_one_sentence(tmp_path, monkeypatch):
    students = lay_out(tmp_path / "class", {"a.ipynb": SOLVED})

    def write_to_a_full_disk(path, content):
        with open("/dev/full", "wb", buffering=0) as device:  # noqa: PTH123
            device.write(content)

    monkeypatch.setattr(type(tmp_path), "write_bytes", write_to_a_full_disk)
    done = CliRunner().invoke(main, ["grade", FIRST, str(students), "--out", str(tmp_path / "out")])
    assert done.output.endswith("Error: The disk is full: make room, and run this again.\n")


HOARDERS = {
    "large files": "for n in range(10**6): open(f'{n}', 'wb').write(bytes(2**23))",
    "many files": "for n in range(10**9): open(f'{n}', 'w')",
    "deep folders": "while True: os.mkdir('d'); os.chdir('d')",
    "a closed folder": "os.mkdir('d', 0); os._exit(0)",
}


@pytest.mark.sampled
@pytest.mark.parametrize("hoarding", HOARDERS)
def test_one_submission_that_fills_its_folder_does_not_end_the_class(tmp_path, hoarding):
    hoarder = notebook_bytes(softmax_doing(HOARDERS[hoarding], "import os"))
    graded(lay_out(tmp_path / "class", {"a.ipynb": hoarder, "b.ipynb": SOLVED}), tmp_path / "out")
    assert [grade["score"] for grade in grades_in(tmp_path / "out").values()] == [67, 75]


@pytest.mark.slow
def test_a_blocked_answer_is_stopped_on_time_where_sleep_cannot_be_seen(grader, monkeypatch):
    """As on Windows and macOS."""
    monkeypatch.setattr(process, "psutil", SimpleNamespace(**{**vars(psutil), "LINUX": False}))
    monkeypatch.setattr(process, "STALLED_SECONDS", 1)
    failed = failures(grade_cells(grader, softmax_doing("import time; time.sleep(1e6)")))
    assert list(failed) == ["softmax"]
    assert "stopped after 5 seconds" in failed["softmax"]

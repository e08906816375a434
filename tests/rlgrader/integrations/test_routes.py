"""Each kind of thing that students hand in, through each route that can receive it."""

import contextlib
import csv
import json
import shutil
import time
from importlib import metadata

import psutil
import pytest
from packaging.specifiers import SpecifierSet

from rlgrader.demo.submissions import notebook_bytes, solved, write_submission
from tests.support import routes
from tests.support.courses import FIRST, copy_course, run, slow_except
from tests.support.habits import BROKEN_ANSWERS, CHEATS, HABITS, PRIVATE
from tests.support.uploads import NAME, UPLOADS, Upload
from tests.support.work import edited


def with_habits(*habits):
    cells = list(solved(PRIVATE))
    for habit in habits:
        cells = HABITS[habit](cells)
    return Upload({NAME: notebook_bytes(cells)}, 75)


def losing_softmax(cells):
    return Upload({NAME: notebook_bytes(cells)}, 75 - PRIVATE.hidden.points["softmax"])


CLASS = {
    "rearranged": with_habits("test cells edited", "cells duplicated", "cells reversed"),
    "untidy": with_habits(
        "a syntax error elsewhere", "input", "an endless training loop", "a print at every step"
    ),
    "magics": with_habits("%%time above an answer", "magics and shell lines", "Colab's imports"),
    "markdown": losing_softmax(BROKEN_ANSWERS["turned into markdown"][0]),
    "crash": losing_softmax(BROKEN_ANSWERS["a crash"][0]),
    "memorised": losing_softmax(CHEATS["memorised public outputs"]),
    **{case.replace(" ", "-"): upload for case, upload in UPLOADS.items()},
}
# Starting the other two routes takes seconds for each submission, so they get one case of each kind.
ONE_OF_EACH = ["rearranged", "untidy", "magics", "markdown", "crash", "memorised", "own-modules"]
ONE_OF_EACH += [
    "zipped-on-a-Mac",
    "blank-beside-solved",
    "a-PDF",
    "a-path-that-climbs-out",
    "a-pickled-result",
]
# otter itself stops on these, before any plugin is loaded.
NOT_FOR_OTTER = ["cut-off", "byte-order-mark", "a-link"]


@pytest.fixture
def students(tmp_path):
    for student, upload in CLASS.items():
        upload.write(tmp_path / "class" / student)
    return tmp_path / "class"


@pytest.mark.slow
@pytest.mark.parametrize("route", [routes.through_rlgrader, routes.through_nbgrader])
def test_a_whole_class_gets_its_right_scores(route, students, tmp_path):
    scores = route(copy_course(tmp_path / "course", only=FIRST), FIRST, students)
    totals = {student: sum(exercises.values()) for student, exercises in scores.items()}
    assert totals == {student: upload.score for student, upload in CLASS.items()}


@pytest.mark.slow
@pytest.mark.parametrize("student", ONE_OF_EACH + NOT_FOR_OTTER)
def test_run_autograder_gives_the_right_score(student, shared, tmp_path):
    entry = CLASS[student].write(tmp_path / student)
    scores = routes.through_run_autograder(shared.gradescope_image(), shared.dist(), FIRST, entry, tmp_path)
    assert sum(scores.values()) == CLASS[student].score


@pytest.mark.slow
@pytest.mark.parametrize("student", slow_except(ONE_OF_EACH, "own-modules"))
def test_otter_run_gives_the_right_score(student, shared, tmp_path):
    entry = CLASS[student].write(tmp_path / student)
    assert (
        sum(routes.through_otter_run(shared.dist(), FIRST, entry, tmp_path).values()) == CLASS[student].score
    )


@pytest.mark.slow
def test_setup_installs_on_the_newest_python_that_students_may_have(shared):
    version = run(shared.gradescope_image() / "venv/bin/python", "--version")
    minor = int(version.split(".")[1])
    allowed = SpecifierSet(metadata.metadata("rlcourse")["Requires-Python"])
    assert f"3.{minor}" in allowed
    assert f"3.{minor + 1}" not in allowed


def test_an_answer_may_use_a_newer_standard_library_than_ubuntus_on_gradescope(shared, tmp_path):
    name, entry = "05_ppo", tmp_path / "student"
    with_batched = {
        "count, size = ": "import itertools; count, size = ",
        "for start in range(0, count, size):": "for chunk in itertools.batched(order, size):",
        "order[start : start + size]": "list(chunk)",
    }
    write_submission(entry, name, edited("update", with_batched, name))
    scores = routes.through_run_autograder(shared.gradescope_image(), shared.dist(), name, entry, tmp_path)
    assert sum(scores.values()) == 75


@pytest.mark.slow
def test_run_autograder_fits_gradescopes_memory_even_with_a_memory_bomb(shared, tmp_path):
    entry = tmp_path / "student"
    lander = (shared.after_a_run(FIRST) / "source" / FIRST / "results/lander.npz").read_bytes()
    write_submission(entry, FIRST, BROKEN_ANSWERS["a memory bomb"][0], lander=lander)
    root = routes.gradescope_container(
        shared.gradescope_image(), shared.dist(), FIRST, entry, tmp_path / "autograder"
    )

    process, peak = psutil.Popen(["env", f"AUTOGRADER_ROOT={root}", "bash", root / "run_autograder"]), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(
                peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)])
            )
        time.sleep(0.005)
    assert 200 * 2**20 < peak < 768 * 2**20
    results = json.loads((root / "results/results.json").read_text())
    assert results["score"] == 100 - PRIVATE.hidden.points["softmax"]
    assert results["leaderboard"][0]["value"] > 150


def test_a_fault_on_gradescope_is_reported_and_is_no_zero(shared, tmp_path):
    entry = CLASS["magics"].write(tmp_path / "student")
    root = routes.gradescope_container(
        shared.gradescope_image(), shared.dist(), FIRST, entry, tmp_path / "autograder"
    )
    script = root / "run_autograder"
    script.write_text(script.read_text().replace(FIRST, "99_not_in_this_build"))
    run("bash", script, AUTOGRADER_ROOT=root, succeeds=False)
    results = json.loads((root / "results/results.json").read_text())
    assert "score" not in results
    assert "not your fault" in results["output"]


@pytest.mark.slow
def test_the_stock_nbgrader_cycle(tmp_path):
    course, home = copy_course(tmp_path / "course", only=FIRST), tmp_path / "student"
    shutil.rmtree(course / "release")
    (tmp_path / "exchange").mkdir()
    home.mkdir()
    exchange = ["--course=rlcourse", f"--Exchange.root={tmp_path}/exchange"]
    cache = f"--Exchange.cache={tmp_path}/cache"

    run("nbgrader", "generate_assignment", FIRST, cwd=course)
    run("nbgrader", "release_assignment", FIRST, *exchange, cwd=course)
    run("nbgrader", "fetch_assignment", FIRST, *exchange, cwd=home)
    notebook = home / FIRST / NAME
    assert notebook.read_bytes() == PRIVATE.assignment.release_path.read_bytes()

    work = json.loads(notebook.read_text())
    for node, cell in zip(work["cells"], edited("agent_end", {"reward, True": "reward, False"}), strict=True):
        node["source"] = cell.source
    notebook.write_text(json.dumps(work))
    validation = run("nbgrader", "validate", notebook, cwd=home)
    assert "VALIDATION FAILED ON 2 CELL(S)" in validation, "agent_end, and the lander that is not trained"
    assert "You store the last transition as an ordinary one" in validation

    run("nbgrader", "submit", FIRST, *exchange, cache, cwd=home)
    run("nbgrader", "collect", FIRST, *exchange, cwd=course)
    for command in ("autograde", "generate_feedback"):
        run("nbgrader", command, FIRST, cwd=course)
    run("nbgrader", "export", cwd=course)
    (row,) = csv.DictReader((course / "grades.csv").read_text().splitlines())
    assert (row["score"], row["max_score"]) == ("71.0", "100.0")

    run("nbgrader", "release_feedback", FIRST, *exchange, cwd=course)
    run("nbgrader", "fetch_feedback", FIRST, *exchange, cache, cwd=home)
    (feedback,) = home.glob(f"{FIRST}/feedback/*/*.html")
    assert "You store the last transition as an ordinary one" in feedback.read_text()

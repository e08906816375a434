"""A trained agent is never lost, and is never free."""

import errno
import json
import os
import shutil
import signal
import time
from pathlib import Path

import nbformat
import numpy as np
import pytest

from rlcourse import Lesson, train_model
from rlcourse.checks.loading import load_definitions
from rlcourse.errors import CourseError
from rlcourse.experiments.policies import Greedy
from rlcourse.experiments.run import Run
from rlcourse.experiments.stop_button import GRACE_SECONDS
from rlcourse.experiments.task import Task
from rlcourse.notebooks.notebook import Notebook
from rlcourse.scoring.submission import Submission
from rlcourse.training.plans import DQN
from rlgrader.demo.submissions import solved, write_submission
from tests.support.courses import ROOT, execute, private_of, run
from tests.support.kernels import text_of

NAME = "03_dqn"
FIRST_RELEASE = ROOT / "tests/support/first_release"
BALANCING = [{"W": np.array([[0, 10], [0, 50], [0, 1000], [0, 200.0]]), "b": np.zeros((1, 2))}]


def balancer(algorithm, weights=BALANCING):
    return Run("CartPole-v1", Greedy(weights), np.ones(3), np.arange(3), algorithms=(algorithm,))


def result_marks(grader, cells, **results):
    submission = Submission(Notebook("work.ipynb", tuple(cells)), tuple(results.items()))
    return [mark for mark in grader.grade("student", submission).scores if "results" in mark.name]


def solved_up_to(name, count):
    private = private_of(name)
    left = private.assignment.declaration.exercises[count:]
    pairs = zip(solved(private), private.assignment.release.cells, strict=True)
    return [blank if any(one.is_defined_in(cell) for one in left) else cell for cell, blank in pairs]


@pytest.fixture
def trained(shared, tmp_path):
    """A notebook that was trained and saved, alone in its folder, as on a new Colab runtime."""
    path = write_submission(tmp_path, NAME, solved(private_of(NAME)))
    notebook, source = (
        nbformat.read(path, 4),
        nbformat.read(shared.after_a_run(NAME) / f"source/{NAME}/{NAME}.ipynb", 4),
    )
    cell(notebook, "experiment").outputs = cell(source, "experiment").outputs
    nbformat.write(notebook, path)
    return path


def cell(notebook, name):
    return next(one for one in notebook.cells if one.id == name)


def rerun(path, *ids, **sources):
    """Run these cells in a new kernel, some with other code, and save their outputs."""
    notebook = nbformat.read(path, 4)
    chosen = [nbformat.v4.new_code_cell(sources.get(name, cell(notebook, name).source)) for name in ids]
    nbformat.write(nbformat.v4.new_notebook(cells=chosen), path.with_name("run.tmp"))
    for name, done in zip(ids, execute(path.with_name("run.tmp"), allow_errors=True).cells, strict=True):
        cell(notebook, name).outputs = done.outputs
    nbformat.write(notebook, path)
    return notebook


ANSWERS = [f"{name}-answer" for name in ("dqn_model", "dqn_loss", "dqn_episode", "dqn_train")]
BRIEFLY = 'lesson.save("results", train_model(DeepQModel, train, replace(DQN, steps=300), seed=lesson.seed))'
MISHAPS = {
    "a restart, and the training cell is skipped": (["imports", "experiment"], {}, "Skipped"),
    "the class's cell is run again": (["imports", *ANSWERS, ANSWERS[0], "experiment"], {}, "Skipped"),
    "an error in the training cell": (["imports", "experiment"], {"experiment": "oops("}, ""),
    "a worse run": (["imports", *ANSWERS, "experiment"], {"experiment": BRIEFLY}, "25 of 25"),
}


@pytest.mark.slow
@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_best_run_stays_in_the_notebook(grader_for, trained, mishap):
    ids, sources, says = MISHAPS[mishap]
    assert says in text_of(cell(rerun(trained, *ids, **sources), "experiment"))
    assert grader_for(NAME).grade_entry("student", trained)[0].score == 100


@pytest.mark.slow
def test_validate_finds_an_agent_that_is_only_in_the_notebook(trained, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    assert "25 of 25" in text_of(
        cell(rerun(trained, "imports", *ANSWERS, "experiment", "results"), "results")
    )
    assert not (trained.parent / "results").exists()


def test_the_last_cell_gives_the_graders_score(trained):
    said = text_of(cell(rerun(trained, "imports", "score"), "score"))
    assert f"{NAME}: 100 / 100" in said
    assert f"hand in {NAME}.ipynb" in said


def test_the_last_cell_says_when_the_file_is_behind_the_kernel(tmp_path):
    path = write_submission(tmp_path, NAME, private_of(NAME).assignment.release.cells)
    answer = private_of(NAME).source.answers[ANSWERS[0]].source
    said = text_of(cell(rerun(path, "imports", ANSWERS[0], "score", **{ANSWERS[0]: answer}), "score"))
    assert f"{NAME}: 0 / 100" in said
    assert "not for the grader: `dqn_model`. Save the notebook" in said


@pytest.fixture
def lesson(shown):
    return Lesson(NAME, load_definitions(solved(private_of(NAME))).namespace)


def test_two_presses_of_stop_keep_what_was_learned(lesson, shown, monkeypatch, tmp_path):
    episodes, play, write = iter(range(30, -1, -1)), Task.evaluate, Path.write_bytes

    def press_stop():
        os.kill(os.getpid(), signal.SIGINT)

    def train(*arguments):
        return lesson.answers["train"](*arguments) if next(episodes) else press_stop()

    monkeypatch.setattr(Task, "evaluate", lambda *given: press_stop() or play(*given))
    monkeypatch.setattr(Path, "write_bytes", lambda *given: press_stop() or write(*given))
    stopped = train_model(lesson.answers["DeepQModel"], train, DQN, progress=False)
    press_stop()
    lesson.save("results", stopped)
    episodes = len(Run.from_bytes((tmp_path / "results/dqn.npz").read_bytes()).returns)
    assert 30 < episodes < 38  # Some filled the memory.
    time.sleep(GRACE_SECONDS)
    with pytest.raises(KeyboardInterrupt):
        press_stop()


def test_a_full_disk_leaves_the_run_in_the_notebook(lesson, shown, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", no_room)
    assert lesson.seed == lesson.seed
    lesson.save("results", balancer("dqn"))
    assert shown[-1].verdict.passed
    assert 'download="dqn.npz"' in shown[-1].extra_html
    assert "No space left" in shown[-1].extra_html


def test_deleting_the_results_loses_nothing(lesson, shown, tmp_path):
    lesson.save("results", balancer("dqn"))
    shutil.rmtree(tmp_path / "results")
    Lesson(NAME, lesson.answers.namespace).save(
        "results", balancer("dqn", [{**BALANCING[0], "W": np.zeros((4, 2))}])
    )
    assert shown[-1].verdict.passed
    assert (tmp_path / "results/dqn.npz").read_bytes() == balancer("dqn").to_bytes()


def test_each_student_has_a_seed_of_their_own_which_stays(tmp_path):
    ask = f"import rlcourse; print(rlcourse.Lesson({NAME!r}, {{}}).seed)"
    for student in "ab":
        (tmp_path / student).mkdir()
    first, other, again = (run("python", "-c", ask, cwd=tmp_path / student) for student in "aba")
    assert first == again != other


@pytest.mark.parametrize("name", ["01_expected_sarsa", NAME, "04_reinforce", "05_ppo"])
def test_every_graded_run_uses_that_seed(name):
    saving = [source for source in private_of(name).assignment.release.code if "lesson.save(" in source]
    assert len(saving) == len(private_of(name).assignment.declaration.results)
    assert all("seed=lesson.seed" in source for source in saving)


@pytest.mark.parametrize(
    ("name", "file", "algorithm", "enough"),
    [
        (NAME, "dqn", "dqn", 3),
        ("04_reinforce", "reinforce", "reinforce", 3),
        ("04_reinforce", "baseline", "reinforce-baseline", 6),
        ("05_ppo", "ppo_cartpole", "ppo", 6),
    ],
)
def test_an_agent_counts_only_beside_most_of_its_code(grader_for, name, file, algorithm, enough):
    def earned(count):
        marks = result_marks(
            grader_for(name), solved_up_to(name, count), **{file: balancer(algorithm).to_bytes()}
        )
        return sum(mark.score for mark in marks)

    assert (earned(0), earned(enough - 1)) == (0, 0)
    assert earned(enough) == earned(99) > 0


def test_a_classmates_lander_in_a_blank_notebook_earns_nothing(grader_for):
    lander = (FIRST_RELEASE / "lander.npz").read_bytes()
    (mark,) = result_marks(
        grader_for("01_expected_sarsa"), solved_up_to("01_expected_sarsa", 0), lander=lander
    )
    assert (mark.score, mark.verdict.reason) == (0, "unearned result")


@pytest.mark.parametrize("release", ["first", "this"])
def test_an_agent_counts_only_for_the_algorithm_that_made_it(grader_for, release):
    dqn = (FIRST_RELEASE / "dqn.npz").read_bytes() if release == "first" else balancer("dqn").to_bytes()
    marks = result_marks(
        grader_for("04_reinforce"), solved_up_to("04_reinforce", 99), reinforce=dqn, baseline=dqn
    )
    assert [mark.score for mark in marks] == [0, 0]
    assert "was trained by dqn" in marks[0].verdict.message


def test_saving_another_algorithms_run_is_refused_at_once(lesson):
    with pytest.raises(CourseError, match="trained by ppo, and these points are for dqn"):
        lesson.save("results", balancer("ppo"))


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("01_expected_sarsa", ["lander"]),
        (NAME, ["dqn"]),
        ("04_reinforce", ["reinforce", "baseline"]),
        ("05_ppo", ["ppo_cartpole"]),
    ],
)
def test_results_of_the_first_release_still_count(grader_for, name, files):
    results = {file: (FIRST_RELEASE / f"{file}.npz").read_bytes() for file in files}
    marks = result_marks(grader_for(name), solved_up_to(name, 99), **results)
    assert [mark.verdict.passed for mark in marks[: len(files)]] == [True] * len(files)


@pytest.mark.slow
def test_a_notebook_of_the_first_release_still_runs_and_earns_what_it_did(grader_for, tmp_path):
    notebook = json.loads((FIRST_RELEASE / f"{NAME}.ipynb").read_text("utf-8"))
    for node in notebook["cells"]:
        if node["id"] in ANSWERS:
            node["source"] = private_of(NAME).source.answers[node["id"]].source
    (tmp_path / "work.ipynb").write_text(json.dumps(notebook))
    execute(tmp_path / "work.ipynb")
    assert grader_for(NAME).grade_entry("student", tmp_path / "work.ipynb")[0].score == 100

"""What must hold for each assignment. A new one is picked up by itself."""

import importlib
import shutil
from dataclasses import replace
from importlib.util import find_spec

import pytest

from rlcourse.checks.judging import judge
from rlcourse.checks.loading import load_definitions
from rlcourse.checks.outcome import run_cases
from rlgrader.demo.submissions import solved, write_submission
from tests.support import routes
from tests.support.courses import NAMES, execute, private_of
from tests.support.work import failures, grade_cells


def right_variants(name):
    private = private_of(name)
    module = f"tests.variants.{private.assignment.folder.name}"
    return [*private.conventions, *(importlib.import_module(module).VARIANTS if find_spec(module) else [])]


def each(listing):
    pairs = [(name, item) for name in NAMES for item in listing(name)]
    labels = [f"{name[:2]}-{getattr(item, 'exercise', '')}-{item.name}" for name, item in pairs]
    return pytest.mark.parametrize(("name", "item"), pairs, ids=labels)


@pytest.mark.parametrize("name", NAMES)
def test_it_is_worth_100_points(name):
    assert sum(private_of(name).hidden.points.values()) == 100


@pytest.mark.sampled("name")
@each(lambda name: private_of(name).mistakes)
def test_a_mistake_is_named_and_costs_only_its_own_exercise(grader_for, name, item):
    marks = grade_cells(grader_for(name), solved(private_of(name), item))
    assert list(failures(marks)) == [item.exercise]
    assert marks[item.exercise].score == 0
    assert item.message in marks[item.exercise].verdict.message


@pytest.mark.sampled("name")
@each(right_variants)
def test_a_right_variant_scores_full(grader_for, name, item):
    assert failures(grade_cells(grader_for(name), solved(private_of(name), item))) == {}


@each(lambda name: private_of(name).assignment.declaration.exercises)
@pytest.mark.sampled("name")
def test_an_unfinished_exercise_says_so_and_costs_only_itself(grader_for, name, item):
    private = private_of(name)
    pairs = zip(solved(private), private.assignment.release.cells, strict=True)
    marks = grade_cells(
        grader_for(name), [blank if item.is_defined_in(cell) else cell for cell, blank in pairs]
    )
    assert list(failures(marks)) == [item.name]
    assert "Traceback" not in marks[item.name].verdict.message


@pytest.mark.parametrize("name", NAMES)
def test_public_outputs_are_of_no_use_on_the_hidden_cases(name):
    private = private_of(name)
    answers = load_definitions(private.source.cells)
    for exercise in private.assignment.declaration.exercises:
        public, hidden = private.assignment.public.keys[exercise.name], private.hidden.keys[exercise.name]
        assert judge(exercise, hidden, run_cases(exercise, answers, hidden.cases)).passed
        assert not judge(exercise, replace(hidden, mistakes=[]), public.accepted[0]).passed, exercise.name


@pytest.mark.sampled
@pytest.mark.parametrize("name", NAMES)
def test_the_blank_release_runs_without_a_traceback(name, tmp_path):
    notebook = execute(tmp_path / shutil.copy(private_of(name).assignment.release_path, tmp_path))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert not (tmp_path / "results").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_routes_agree_after_the_source_was_run_and_released_again(name, shared, tmp_path):
    private, used = private_of(name), shared.after_a_run(name)
    course = tmp_path / shutil.copytree(used, tmp_path / "course")
    source, release = course / "source" / name, course / "release" / name
    assert [path.name for path in release.iterdir()] == [f"{name}.ipynb"]
    assert (release / f"{name}.ipynb").read_bytes() == private.assignment.release_path.read_bytes()

    students, mistake = tmp_path / "class", private.mistakes[len(private.mistakes) // 2]
    shutil.copytree(release, students / "blank")
    shutil.unpack_archive(source / f"{name}.zip", students / "right")
    (students / "notebook-alone").mkdir()
    shutil.copy(source / f"{name}.ipynb", students / "notebook-alone")
    shutil.copytree(students / "right", students / "mistaken")
    write_submission(students / "mistaken", name, solved(private, mistake))

    full = private.hidden.points
    expected = {
        "right": full,
        "notebook-alone": full,
        "blank": dict.fromkeys(full, 0),
        "mistaken": {**full, mistake.exercise: 0},
    }
    assert routes.through_rlgrader(course, name, students) == expected
    assert routes.through_nbgrader(course, name, students) == expected
    for student in ("mistaken", "blank"):
        assert (
            routes.through_otter_run(shared.dist(), name, students / student, tmp_path) == expected[student]
        )
    image = shared.gradescope_image()
    for student, scores in expected.items():
        assert (
            routes.through_run_autograder(image, shared.dist(), name, students / student, tmp_path) == scores
        )

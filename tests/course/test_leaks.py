"""Nothing that students receive holds a solution, a mistake's edit, a hidden value or trained weights."""

import html
import json
import re
import shutil
import sys
import zipfile
from dataclasses import replace

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_output

from rlcourse.checks.cases import layers
from rlcourse.checks.judging import judge, show
from rlcourse.checks.outcome import Outcome
from rlcourse.course import Course
from rlcourse.experiments.policies import Greedy
from rlcourse.experiments.run import Run
from rlcourse.notebooks.notebook import Cell, embed
from rlcourse.storage import write_atomically
from rlgrader.building.packages import build_packages
from rlgrader.classroom.grade_class import Options, grade_class
from rlgrader.course.private import Private
from rlgrader.demo.submissions import notebook_bytes, solved, write_submission
from rlgrader.grading.cache import read_grade
from rlgrader.grading.grader import open_grader
from rlgrader.integrations.gradescope import results_of
from tests.support.courses import FIRST, NAMES, copy_course, private_of, run
from tests.support.leaks import leaks

TRAINED = Run(
    "CartPole-v1", Greedy(layers(np.random.default_rng(0), [4, 8, 2])), np.ones(3), np.ones(3)
).to_bytes()
TELL = """
calls = {}

def tell(place, values):
    calls[place] = calls.get(place, 0) + 1
    if calls[place] < 9:
        print(values)
"""


def leave_work_in(folder, name):
    """What an author leaves beside a notebook after running it."""
    for file in {result.file for result in private_of(name).assignment.declaration.results} | {"extra"}:
        write_atomically(folder / "results" / f"{file}.npz", TRAINED)
    for copy in (".ipynb_checkpoints/solved-checkpoint.ipynb", "solved.py"):
        write_atomically(folder / copy, private_of(name).source_path.read_bytes())


def used_course(folder):
    copy_course(folder)
    for name in NAMES:
        path = folder / "source" / name / f"{name}.ipynb"
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                data = {"text/html": embed("extra", TRAINED), "text/plain": cell.source}
                cell.outputs = [new_output("display_data", data=data)]
        nbformat.write(notebook, path)
        shutil.copy(path, path.with_stem(f"{name}-Copy1"))
        leave_work_in(path.parent, name)
    return folder


@pytest.mark.slow
def test_the_release_wheel_sdist_and_kit_hold_no_secret(tmp_path):
    course = used_course(tmp_path / "course")
    run("nbgrader", "generate_assignment", "*", "--force", cwd=course)
    assert sorted(path.stem for path in course.glob("release/*/*")) == NAMES
    assert leaks([course / "release"], NAMES) == {}

    for name in NAMES:
        leave_work_in(course / "release" / name, name)
    shutil.copytree(private_of(FIRST).source_path.parents[2] / "tests" / "variants", course / "tests")
    kit = build_packages(course)[0]
    run(sys.executable, "-m", "hatchling", "build", "--directory", tmp_path / "packages", cwd=course)
    assert sorted(path.suffix for path in (tmp_path / "packages").iterdir()) == [".gz", ".whl"]
    assert leaks([kit, tmp_path / "packages"], NAMES) == {}


def talkative(cells):
    """Each answer prints its arguments."""

    def telling(source):
        return re.sub(r"( *)### BEGIN SOLUTION", lambda m: f"{m[1]}tell({m.start()}, locals())", source)

    return [
        Cell("code", TELL),
        *(replace(c, source=telling(c.source)) if c.kind == "code" else c for c in cells),
    ]


def fail_every_hidden_case(private):
    """So that right answers get as far as the hidden cases, and there is a failure of those to report."""
    hidden = private.hidden
    for key in hidden.keys.values():
        for outcomes in key.accepted:
            outcomes[:] = [Outcome({**one.values, "more": np.ones(1)}) for one in outcomes]
    private.hidden_path.write_bytes(hidden.to_bytes())


@pytest.mark.slow
def test_the_feedback_of_no_route_holds_a_secret(tmp_path):
    course = used_course(tmp_path / "course")
    work = {}
    for name in NAMES:
        private = Private(Course(course).assignment(name))
        fail_every_hidden_case(private)
        # Failing at everything has the grader lend its references, beside code that prints what it can see.
        prying = [
            replace(cell, source=cell.source.replace("NotImplementedError()", "ValueError(locals())"))
            for cell in private.assignment.release.cells
        ]
        for student, cells in {"prying": prying, "talkative": talkative(solved(private))}.items():
            work[name, student] = "".join(cell.source for cell in cells) if student == "talkative" else ""
            write_submission(course / "submitted" / student / name, name, cells)
            write_submission(tmp_path / name / student, name, cells)
    run("nbgrader", "autograde", "*", cwd=course)
    run("nbgrader", "generate_feedback", "*", cwd=course)

    for name in NAMES:
        out = tmp_path / f"{name}-grades"
        results = grade_class(Course(course).assignment(name), tmp_path / name, out, Options()).results
        grades = {grade.student: grade for grade in map(read_grade, out.glob(".cache/*.json"))}
        for result in results:
            student = result.student.name
            (out / "results.json").write_text(json.dumps(results_of(grades[student])))
            pages = [
                course / "feedback" / student / name / f"{name}.html",
                out / "feedback" / result.student.page,
                out / "results.json",
            ]
            for page in pages:
                assert (
                    "Hidden cases: 0 of" if student == "talkative" else "ValueError: {"
                ) in page.read_text()
            assert leaks([pages[0].parent, *pages[1:]], NAMES, work[name, student]) == {}


def test_a_grader_that_explained_hidden_failures_would_be_found_out(tmp_path, monkeypatch):
    def indiscreet(session, exercise, hidden):
        key = hidden.keys[exercise.name]
        return judge(exercise, key, session.run(exercise, key.cases))

    monkeypatch.setattr("rlcourse.scoring.rounds.hidden_verdict", indiscreet)
    private = Private(Course(copy_course(tmp_path / "course", only=FIRST)).assignment(FIRST))
    fail_every_hidden_case(private)
    with open_grader(private.assignment) as grader:
        grade, _ = grader.grade_entry("", write_submission(tmp_path, FIRST, talkative(solved(private))))
    (tmp_path / "results.json").write_text(json.dumps(results_of(grade)))
    assert ("hidden values", "results.json") in leaks([tmp_path / "results.json"], [FIRST])


@pytest.mark.parametrize("name", NAMES)
def test_the_search_finds_each_kind_of_secret_however_it_is_packed(name, tmp_path):
    private = private_of(name)
    cases = [case for key in private.hidden.keys.values() for case in key.cases]
    code = "\n".join(cell.source for cell in private.source.answers.values())
    coloured = re.sub(r"(?<![&\w#])(\w+)", r"<span>\1</span>", html.escape(code, quote=False))
    planted = {
        "solved.ipynb": ("solution", notebook_bytes(solved(private))),
        "coloured.html": ("solution", coloured.encode()),
        "mistakes.py": ("edit", b"".join(path.read_bytes() for path in private.folder.glob("*.py"))),
        "public.npz": ("hidden values", private.hidden_path.read_bytes()),
        "message.txt": ("hidden values", "\n".join(show(value) for case in cases for value in case.values()).encode()),
        "seed.txt": ("hidden seed", private.seed.encode()),
        "agent.npz": ("weights", TRAINED),
        "output.html": ("weights", embed("agent", TRAINED).encode()),
    }  # fmt: skip
    with zipfile.ZipFile(tmp_path / "kit.zip", "w") as archive:
        for file, (_, content) in planted.items():
            archive.writestr(file, content)
    found = {(place.split("/")[1], kind) for kind, place in leaks([tmp_path / "kit.zip"], [name])}
    assert found >= {(file, kind) for file, (kind, _) in planted.items()}

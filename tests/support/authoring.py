"""A course of one small assignment, with a plain test and a declared exercise."""

import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from joblib import parallel_config
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from rlcourse.course import Course
from rlgrader.cli import main
from rlgrader.course.private import Private
from tests.support.courses import ROOT, copy_course

NAME = "07_bandits"
DECLARATION = "rlcourse/assignments/bandits/__init__.py"
MISTAKES = "autograder/rlgrader/assignments/bandits/__init__.py"
SEED = "autograder/rlgrader/assignments/seed.txt"
SOURCE = f"source/{NAME}/{NAME}.ipynb"
OPENING = """\
import rlcourse

lesson = rlcourse.Lesson("07_bandits", globals())"""
UPDATE = '''\
def update(estimate, reward, step_size):
    """The estimate, moved towards the reward."""
    ### BEGIN SOLUTION
    return estimate + step_size * (reward - estimate)
    ### END SOLUTION'''
UPDATE_TEST = """\
assert update(0, 2, 0.5) == 1
### BEGIN HIDDEN TESTS
assert update(4, 0, 0.25) == 3
### END HIDDEN TESTS"""
TRACK = '''\
def track(rewards, step_size):
    """The estimate after each of the rewards, starting from 0."""
    ### BEGIN SOLUTION
    estimates = [0.0]
    for reward in rewards:
        estimates.append(update(estimates[-1], reward, step_size))
    return estimates[1:]
    ### END SOLUTION'''
TRACK_TEST = """\
lesson.check("track")
### BEGIN HIDDEN TESTS
from rlgrader import check_hidden

check_hidden(lesson, "track")
### END HIDDEN TESTS"""
TRACK_DECLARATION = """\
from rlcourse.checks.cases import number, numbers
from rlcourse.checks.declaration import Declaration, Exercise


def track_cases(rng):
    for length in (1, 2, 5):
        yield {"rewards": numbers(rng, length), "step_size": number(rng, 0.1, 0.4)}


def drive_track(answers, case):
    return {"estimates": answers["track"](case["rewards"], case["step_size"])}


TRACK = Exercise("track", ("track",), track_cases, drive_track, shown=("rewards", "step_size"))
DECLARATION = Declaration(exercises=(TRACK,))"""
TRACK_MISTAKES = """\
from rlgrader.edits import Mistake

MISTAKES = [
    Mistake("track", "one step late", {"[1:]": "[:-1]"}, "Each estimate should include its own reward."),
]"""


def section(heading):
    return (ROOT / "docs/authoring.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


def blocks(heading, language="python"):
    return re.findall(rf"```{language}\n(.*?)\n```", section(heading), re.S)


def with_role(cell, name, **role):
    defaults = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    cell.metadata["nbgrader"] = nbformat.from_dict({**defaults, "grade_id": name, **role})
    return cell


def answer(name, code):
    return with_role(new_code_cell(code), name, solution=True)


def graded(name, code, points):
    return with_role(new_code_cell(code), name, grade=True, locked=True, points=points)


def written(name, text, points):
    return with_role(new_markdown_cell(text), name, grade=True, solution=True, points=points)


@dataclass(frozen=True)
class Author:
    root: Path

    @classmethod
    def of_a_new_course(cls, folder):
        return cls(copy_course(folder, only=NAME))

    def copy(self, folder):
        return Author(shutil.copytree(self.root, folder))

    def add_the_assignment(self):
        cells = [new_markdown_cell("# Bandits\n\nKeep an estimat.", id="title"), new_code_cell(OPENING)]
        self.write(SOURCE, nbformat.writes(new_notebook(cells=cells)))
        self.change(
            lambda cells: cells.extend([answer("update-answer", UPDATE), graded("update", UPDATE_TEST, 40)])
        )

    def add_the_exercise(self):
        self.change(
            lambda cells: cells.extend([answer("track-answer", TRACK), graded("track", TRACK_TEST, 60)])
        )
        self.write(DECLARATION, TRACK_DECLARATION)
        self.write(MISTAKES, TRACK_MISTAKES)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def replace(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        self.write(path, text.replace(old, new))

    def change(self, change):
        """Change the source notebook's list of cells."""
        notebook = nbformat.read(self.root / SOURCE, 4)
        change(notebook.cells)
        nbformat.write(notebook, self.root / SOURCE)

    def change_cell(self, name, change):
        self.change(lambda cells: change(named(cells, name)))

    def rewrite(self, name, old, new):
        def change(cell):
            assert old in cell.source
            cell.source = cell.source.replace(old, new)

        self.change_cell(name, change)

    def set_role(self, name, **role):
        self.change_cell(name, lambda cell: cell.metadata.nbgrader.update(role))

    def delete(self, name):
        self.change(lambda cells: cells.remove(named(cells, name)))

    @property
    def private(self):
        forget_declarations(self.root)
        return Private(Course(self.root).assignment(NAME))

    def rlgrader(self, *arguments, succeeds=True):
        """Run the command in this process, which has imported nbgrader already."""
        forget_declarations(self.root)
        with pytest.MonkeyPatch.context() as patch, parallel_config("sequential"):
            patch.chdir(self.root)
            patch.setattr(sys, "dont_write_bytecode", True)  # It misses an edit within the same second.
            result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert (result.exit_code == 0) == succeeds, result.output
        return result.output

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}


def named(cells, name):
    return next(
        cell for cell in cells if name in (cell.id, cell.metadata.get("nbgrader", {}).get("grade_id"))
    )


def forget_declarations(root):
    for name, module in list(sys.modules.items()):
        if name.startswith("rlcourse_") and str(root) in str(vars(module).get("__file__")):
            del sys.modules[name]


def built_course(shared):
    """The course once it has both exercises. Copy it before changing it."""

    def make(folder):
        author = Author.of_a_new_course(folder)
        author.add_the_assignment()
        author.add_the_exercise()
        author.rlgrader("build")

    return Author(shared.once("bandits", make))


def follow_the_manual(author):
    """Add each of the code blocks of docs/authoring.md to what `rlgrader new` has written."""
    update, check, declared = blocks("Add an exercise")
    choose, random = blocks("Add a random exercise")
    result, training = blocks("Add a trained result")
    cells = [
        answer("update-answer", update),
        graded("update", check, 10),
        answer("choose-answer", choose),
        graded("choose", check.replace("update", "choose"), 20),
        new_code_cell(training, id="training", metadata={"tags": ["demonstration"]}),
        graded("results", check.replace("update", "results"), 40),
        graded("plain", *blocks("Add a plain test"), 10),
    ]
    author.set_role("track", points=20)
    author.change(lambda old: old.__setitem__(slice(-2, -2), cells))
    author.write(
        DECLARATION, "\n\n".join([(author.root / DECLARATION).read_text(), declared, random, result])
    )

"""Following docs/authoring.md, in a copy of the course, up to a graded submission through each route."""

import re

import pytest

from rlcourse import Sweep
from rlcourse.notebooks.notebook import Cell
from rlgrader.demo.submissions import solved, write_submission
from tests.support import routes
from tests.support.authoring import NAME, SOURCE, Author, blocks, follow_the_manual
from tests.support.courses import execute, run


def follow(author, heading):
    """Run the commands that the section shows."""
    (commands,) = blocks(heading, "sh")
    return "".join(run("sh", "-c", line, cwd=author.root) for line in commands.splitlines())


def hand_in(author, folder, **students):
    for student, cells in {"blank": author.private.assignment.release.cells, **students}.items():
        write_submission(folder / student, NAME, cells)
    return folder


@pytest.mark.slow
def test_the_manuals_assignment_is_built_trained_and_graded(tmp_path):
    author = Author.of_a_new_course(tmp_path / "course")
    assert " 0 survive." in follow(author, "Start an assignment")
    follow_the_manual(author)
    said = follow(author, "Add a trained result")
    assert (
        "Your agent has a mean regret of 0 over 20 table episodes: 40 of 40" in said and "Regret over" in said
    )
    assert Sweep.read(author.root / "assets/curves/bandit.npz").returns.shape == (5, 3000)

    author.rlgrader("build")
    student = write_submission(tmp_path / "class" / "right", NAME, solved(author.private))
    execute(student, author.root)
    students = hand_in(author, tmp_path / "class")
    points = {"track": 20, "update": 10, "choose": 20, "results": 40, "plain": 10}
    expected = {"right": points, "blank": dict.fromkeys(points, 0)}
    assert routes.through_rlgrader(author.root, NAME, students) == expected
    assert routes.through_nbgrader(author.root, NAME, students) == expected
    assert routes.through_otter_run(author.root / "dist", NAME, students / "right", tmp_path) == points


@pytest.mark.slow
def test_points_are_changed_an_exercise_is_dropped_and_a_term_begins(tmp_path):
    author = Author.of_a_new_course(tmp_path / "course")
    author.add_the_assignment()
    assert "cell 4 (update) is a plain test" in author.rlgrader("build")
    right = solved(author.private)
    memorised = [
        Cell("code", "def update(*_): return 1") if "def update" in cell.source else cell for cell in right
    ]
    students = hand_in(author, tmp_path / "first", right=right, memorised=memorised)
    assert routes.through_rlgrader(author.root, NAME, students) == {
        "right": {"update": 40},
        "memorised": {"update": 0},
        "blank": {"update": 0},
    }

    author.add_the_exercise()
    author.rlgrader("build")
    assert re.search("track .hidden.: All 3 cases pass", str(execute(author.root / SOURCE)))

    author.set_role("update", points=25)
    author.set_role("track", points=75)
    author.rlgrader("build")
    assert author.private.hidden.points == {"update": 25, "track": 75}

    author.delete("update")
    author.rewrite("update-answer", "    ### BEGIN SOLUTION\n", "")
    author.rewrite("update-answer", "\n    ### END SOLUTION", "")
    author.change_cell("update-answer", lambda cell: cell.metadata.clear())
    author.rlgrader("build")

    def rewards(fixtures):
        return [case["rewards"].tolist() for case in fixtures.keys["track"].cases]

    old = author.private
    release, public, hidden = old.assignment.release, old.assignment.public, old.hidden
    follow(author, "Start a new term")
    new = author.private
    assert (new.assignment.release, rewards(new.assignment.public)) == (release, rewards(public))
    assert not any(case in rewards(hidden) for case in rewards(new.hidden))
    assert new.hidden.episode_seed != hidden.episode_seed

    # This student has last term's cases, public and hidden, with their answers.
    keys = [fixtures.keys["track"] for fixtures in (public, hidden)]
    table = {
        str(case["rewards"]): outcome.values["estimates"].tolist()
        for key in keys
        for case, outcome in zip(key.cases, key.accepted[0], strict=True)
    }
    inherited = [Cell("code", f"def track(rewards, step_size): return {table}[str(rewards)]")]
    students = hand_in(
        author, tmp_path / "second", right=solved(new), late=solved(new, *new.mistakes), inherited=inherited
    )
    expected = {
        student: {"track": 75 * (student == "right")} for student in ("right", "late", "inherited", "blank")
    }
    assert routes.through_rlgrader(author.root, NAME, students) == expected
    assert routes.through_nbgrader(author.root, NAME, students) == expected
    assert routes.through_otter_run(author.root / "dist", NAME, students / "right", tmp_path) == {"track": 75}
    feedback = (tmp_path / "second-grades" / "grades.json").read_text()
    assert new.mistakes[0].message in feedback
    assert "Hidden cases: 0 of 3" in feedback

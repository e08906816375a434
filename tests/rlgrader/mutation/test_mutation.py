"""`rlgrader mutate` finds gaps in the cases, and accepts an equivalent mutant only with a reason."""

import ast

import pytest

from rlgrader.mutation.operators import changes_to
from tests.support.authoring import DECLARATION, MISTAKES, built_course
from tests.support.courses import NAMES, ROOT, run

EQUIVALENT = MISTAKES.replace("__init__.py", "equivalent.txt")


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_no_wrong_mutant_of_the_course_survives(name):
    assert " 0 survive." in run("rlgrader", "mutate", name, cwd=ROOT)


@pytest.mark.parametrize(
    ("code", "mutants"),
    [
        ("a - b", {"a + b", "a", "b", "b - a"}),
        ("a < b", {"a <= b", "a > b"}),
        ("1", {"0", "2"}),
        ("x.sum(axis=1)", {"x.mean(axis=1)", "x.sum()", "x"}),
        ("f(a, b)", {"f(b, a)", "a"}),
    ],
)
def test_the_kinds_of_mutant(code, mutants):
    node = ast.parse(code, mode="eval").body
    assert {ast.unparse(mutant) for mutant in changes_to(node)} == mutants
    assert ast.unparse(node) == code


def test_blunt_cases_let_a_mutant_through_until_it_is_caught_or_excused(shared, tmp_path):
    author = built_course(shared).copy(tmp_path / "course")
    assert " 0 survive." in author.rlgrader("mutate")

    # After a single reward, the last estimate is also the first.
    survivor = "track: estimates[-1] => estimates[-0]"
    author.replace(DECLARATION, "(1, 2, 5)", "(1, 1)")
    author.rlgrader("build")
    report = author.rlgrader("mutate", succeeds=False)
    listed = report.split("Passing the public and the hidden cases:\n")[1]
    assert survivor in listed

    author.write(EQUIVALENT, listed)
    assert "gives no reason" in author.rlgrader("mutate", succeeds=False)
    author.write(EQUIVALENT, f"# So the author says.\n{listed}")
    assert f"{len(listed.splitlines())} are listed as equivalent, 0 survive." in author.rlgrader("mutate")

    author.replace(DECLARATION, "(1, 1)", "(1, 2, 5)")
    author.rlgrader("build")
    assert survivor in author.rlgrader("mutate", succeeds=False).split("but failing a check or gone")[1]


def test_a_mutant_that_never_ends_is_stopped_and_counted(shared, tmp_path):
    author = built_course(shared).copy(tmp_path / "course")
    author.rewrite("track-answer", "    return", "    while not estimates:\n        pass\n    return")
    author.rlgrader("build")
    report = author.rlgrader("mutate", "--exercise", "track", succeeds=False)
    assert " 0 never end" not in report
    assert "track: while not estimates: => pass" in report

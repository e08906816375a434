"""Running cells statement by statement, in this process."""

import pytest

from rlcourse.notebooks.execution import Observer
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.plan import ExecutionPlan
from rlcourse.notebooks.rescue import execution_of

OPENING = "import rlcourse\nlesson = rlcourse.Lesson('00_tabular', globals())"


class Log(Observer):
    def __init__(self):
        self.skipped, self.checks = [], []

    def passed_over(self, key, cell, error):
        self.skipped.append((key, type(error).__name__))

    def at_check(self, name):
        self.checks.append((name, self.names.get("x")))


@pytest.fixture
def run(tmp_path):
    def run(*sources, release=(), **options):
        log, cells = Log(), tuple(one if isinstance(one, Cell) else Cell("code", one) for one in sources)
        with execution_of(ExecutionPlan(cells, tuple(release), **options), tmp_path, log) as execution:
            log.names, log.problems = execution.namespace, execution.problems
            execution.run()
        return log

    return run


def test_an_error_costs_one_statement_and_says_why_its_name_is_missing(run):
    log = run("a = 1\nb = 1 / 0\nc = a + 1", "raise SystemExit", "d = c")
    assert (log.names["d"], log.skipped) == (2, [("1.1", "ZeroDivisionError"), ("2.0", "SystemExit")])
    assert log.problems["b"].startswith("Line 2 of cell 1, `b = 1 / 0`, failed with ZeroDivisionError")


def test_a_slow_statement_is_stopped_even_if_it_catches_errors(run):
    log = run(
        "while True:\n    try:\n        sum(range(99))\n    except Exception:\n        pass",
        "a = 1",
        limits={"1.0": 0.05},
    )
    assert (log.names["a"], log.skipped) == (1, [("1.0", "OutOfTime")])


def test_magics_await_and_the_last_value_work_as_in_jupyter(run):
    log = run("%time a = 2", "import asyncio\nb = await asyncio.sleep(0, a)", "b + 1", "c = _")
    assert (log.names["c"], log.skipped) == (3, [])


def test_each_check_sees_the_notebook_as_it_is_there(run):
    assert run(OPENING, "x = 1", "lesson.check('a')\nx = 2", "lesson.check('b')").checks == [
        ("a", 1),
        ("b", 2),
    ]


def test_nothing_is_left_of_the_last_notebook(run):
    run("left_over = 1")
    assert "left_over" not in run("a = 1").names


@pytest.mark.parametrize(("strategy", "runs"), [("quick", False), ("full", True)])
def test_only_the_full_run_has_demonstrations_and_figures(run, strategy, runs):
    shown = Cell("code", "shown = 1", demonstration=True)
    log = run(OPENING, shown, "with rlcourse.figure(''):\n    drawn = 1", release=[shown], strategy=strategy)
    assert ("shown" in log.names, "drawn" in log.names) == (runs, runs)


def test_an_answer_in_a_text_cell_is_pointed_out(run):
    assert "change its type to Code" in run(Cell("markdown", "def f(): pass")).problems["f"]


@pytest.mark.parametrize(
    "sources",
    [
        ["y = f()", "def f(): return 3"],
        ["def f(): return 3\nx = = 1"],
        ["def f(): return 3", "f = 0.99"],
        ["def f(): return 3", "def f(): raise NotImplementedError"],
        ["def f(): return GIVEN"],
    ],
)
def test_the_rescue_finds_an_answer_that_running_in_order_does_not(run, sources):
    release = [Cell("code", "GIVEN = 3"), Cell("code", "def f(): raise NotImplementedError")]
    cells = [*sources, "y = y" if "y =" in sources[0] else "y = f()"]
    assert "y" not in run(*cells, release=release).names
    rescued = run(*cells[:-1], release=release, strategy="rescue").names
    assert rescued.get("y", rescued["f"]()) == rescued["f"]() == 3

"""Reading a cell's code, broken or not, and the names in it."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlcourse.notebooks.names import bound_by, changed_by, defined_in, globals_read
from rlcourse.notebooks.parsing import parse_cell


def kept(source):
    problems = {}
    return [ast.unparse(node) for node in parse_cell(source, 7, problems)], problems


@pytest.mark.parametrize(
    ("source", "statements"),
    [
        ("a = 1\nb = 2", ["a = 1", "b = 2"]),
        ("%%time\na = 1", ["a = 1"]),
        ("!ls\na = 1", ["get_ipython().system('ls')", "a = 1"]),
        ("a = 1\nb = = 2\nc = 3", ["a = 1", "c = 3"]),
        ("a = = 1\nif a:\n    b = 1\nelse:\n    b = 2", ["if a:\n    b = 1\nelse:\n    b = 2"]),
        ("a = = 1\n@wraps\ndef f(): pass", ["@wraps\ndef f():\n    pass"]),
        ("\0", []),
    ],
)
def test_a_cell_keeps_every_statement_that_can_be_read(source, statements):
    assert kept(source)[0] == statements


def test_an_f_string_may_reuse_its_quotes_on_any_python():
    scope = {"row": {"a": 5}}
    exec(kept('text = f"{row["a"]}"')[0][0], scope)
    assert scope["text"] == "5"


def test_a_broken_method_is_lost_alone_and_its_line_is_named():
    statements, problems = kept("class A:\n    def good(self): return 1\n    def bad(self): return 1 +\n")
    assert "def good" in statements[0] and "def bad" not in statements[0]
    assert list(problems) == ["A.bad"] and problems["A.bad"].startswith("Line 3 of cell 7 has a syntax error")


@given(st.lists(st.booleans(), min_size=1, max_size=8))
def test_sound_functions_keep_their_line_numbers_among_broken_ones(sound):
    source = "\n".join(f"def f{i}():\n    return 1{' +' * (not ok)}" for i, ok in enumerate(sound))
    problems = {}
    found = {node.name: node.lineno for node in parse_cell(source, 1, problems)}
    assert found == {f"f{i}": 2 * i + 1 for i, ok in enumerate(sound) if ok}
    assert set(problems) == {f"f{i}" for i, ok in enumerate(sound) if not ok}


@pytest.mark.parametrize(
    ("source", "bound", "changed"),
    [
        ("import os.path, numpy as np", {"os", "np"}, set()),
        ("a, (b, *c) = d", {"a", "b", "c"}, set()),
        ("squares = [x * x for x in xs]", {"squares"}, set()),
        ("def f():\n    local = 1", {"f"}, set()),
        ("@method_of(Agent)\ndef act(self): pass", {"Agent.act"}, set()),
        ("Agent.act = act", {"Agent.act"}, set()),
        ("for i in rows:\n    table[i] = 0\n    log.append(i)", {"i"}, {"table", "log"}),
    ],
)
def test_the_globals_that_a_statement_sets_or_changes(source, bound, changed):
    (statement,) = ast.parse(source).body
    assert (bound_by(statement), changed_by(statement)) == (bound, changed)


def test_only_globals_count_as_read():
    assert globals_read("def f(x):\n    y = scale * x\n    return lambda: y + shift") == {"scale", "shift"}


def test_definitions_are_found_in_code_that_does_not_parse():
    assert defined_in("@method_of(Agent)\ndef act(self:\n") == ["Agent.act"]

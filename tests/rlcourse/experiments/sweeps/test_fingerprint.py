import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlcourse.experiments.sweeps.fingerprint import fingerprint

NOTEBOOK = """
import dataclasses, enum, functools
from math import sqrt
import numpy as np
from rlcourse import BaseAgent, method_of

RATE = 0.5
TABLE = np.arange(4.0)
NAMES = {"left", "right", "main"}
rng = np.random.default_rng(3)
unused = 1

class Mode(enum.Enum):
    FAST = 11

@dataclasses.dataclass
class Config:
    width: int = 8

@functools.cache
def cached():
    return 12

def helper(x, power=2, *, shift=7):
    return sqrt(x) ** power * RATE + shift

def scaled(by):
    return lambda x: x * by

triple = scaled(3)
offset = functools.partial(helper, power=5)

class Base(BaseAgent):
    size = 4
    @staticmethod
    def start():
        return 21
    @property
    def speed(self):
        return 22

class Agent(Base):
    def act(self):
        return [helper(x) + TABLE[0] for x in range(super().size)], Agent

@method_of(Agent)
def learn(self):
    return np.tanh(23)

def train(seed):
    return Agent(), NAMES, rng, triple, offset, Config(), Mode.FAST, cached()
"""


def digest(code, file="<cell 1>"):
    namespace = {"__name__": "__main__"}
    exec(compile(code, file, "exec"), namespace)
    packages = {}
    return f"{fingerprint(namespace['train'], packages)} {sorted(packages.items())}"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("RATE = 0.5", "RATE = 0.6"),
        ("arange(4.0)", "arange(4)"),
        ('"main"', '"none"'),
        ("default_rng(3)", "default_rng(4)"),
        ("FAST = 11", "FAST = 10"),
        ("int = 8", "int = 9"),
        ("return 12", "return 13"),
        ("power=2", "power=3"),
        ("shift=7", "shift=8"),
        ("+ shift", "- shift"),
        ("import sqrt", "import exp as sqrt"),
        ("scaled(3)", "scaled(3.0)"),
        ("power=5", "power=6"),
        ("size = 4", "size = 5"),
        ("return 21", "return 20"),
        ("return 22", "return 20"),
        ("TABLE[0]", "TABLE[1]"),
        ("np.tanh", "np.sinh"),
    ],
)
def test_a_change_to_anything_that_training_reaches_is_seen(old, new):
    assert NOTEBOOK.count(old) == 1
    assert digest(NOTEBOOK.replace(old, new)) != digest(NOTEBOOK)


def test_comments_cell_numbers_and_other_globals_do_not_count():
    edited = "# A note.\n\n" + NOTEBOOK.replace("unused = 1", "unused = 2")
    assert digest(edited, "<cell 9>") == digest(NOTEBOOK)


def test_another_kernel_gives_the_same_digest():
    script = f"{NOTEBOOK}\nfrom {fingerprint.__module__} import fingerprint\nprint(fingerprint(train, {{}}))"
    digests = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(digests) == 1


@pytest.mark.parametrize("use", ["import outer\ndef train(): outer.f()", "def train():\n import outer"])
def test_an_edit_to_a_module_that_another_one_imports_is_seen(use, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "outer.py").write_text("def f():\n    from inner import RATE")
    (tmp_path / "inner.py").write_text("RATE = 1")
    before = digest(use)
    (tmp_path / "inner.py").write_text("RATE = 2")
    assert digest(use) != before
    sys.modules.pop("outer", None)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from([0.0, 1.0, "0", "list", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.tuples(inner) | st.dictionaries(st.just("a"), inner),
    max_leaves=3,
)


@given(VALUES, VALUES)
def test_settings_share_a_digest_only_if_they_are_the_same(one, other):
    first, second = fingerprint(one, {}), fingerprint(other, {})
    assert (first == second) == (repr(one) == repr(other))

"""Right work that passes its checks in Jupyter, and that a grader which only reads the code would get wrong."""

from dataclasses import dataclass, field

from rlcourse.notebooks.notebook import Cell
from rlgrader.demo.submissions import solved, write_submission
from rlgrader.edits import Convention
from tests.support.courses import COURSE, private_of
from tests.support.habits import code


@dataclass(frozen=True)
class Work:
    lesson: str
    cells: list[Cell] = field(repr=False)
    files: dict = field(default_factory=dict)

    def write(self, folder):
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return write_submission(folder, self.lesson, self.cells)


def work(number, exercise="", edits=None, above=(), last=(), files=None):
    """The solved lesson, with edits to one answer, cells just above that answer, and cells at the end."""
    private = private_of(COURSE.assignment(number).name)
    cells = list(solved(private, *[Convention(exercise, "", edits)] * bool(edits)))
    place = next((index for index, cell in enumerate(cells) if cell.id == f"{exercise}-answer"), 0)
    cells[place:place] = map(code, above)
    return Work(private.assignment.name, [*cells, *map(code, last)], files or {})


def in_epsilon_greedy(line, *above, **options):
    return work("00", "epsilon_greedy", {"    best = ": f"    {line}\n    best = "}, above, **options)


def in_run_study(line, *above):
    return work("02", "run_study", {"    seeds = ": f"    {line}\n    seeds = "}, above)


def in_learn_episode(line):
    return work("00", "learn_episode", {"    total = 0": f"    {line}\n    total = 0"})


BEST = "action_values == action_values.max()"
HELPER = f"def find_best(action_values):\n    return {BEST}\n"
USES_HELPER = {BEST: "find_best(action_values)"}
EXPERIMENT = "returns = [learn_episode(gym.make('CliffWalking-v1'), np.zeros((48, 4)), sarsa_target, 0.5, 1, 0.1, np.random.default_rng(n)) for n in range(10**6)]"

RIGHT_WORK = {
    "numpy imported over autograd's at the end": work("05", last=["import numpy as np"]),
    "a constant changed at the end": work("03", last=["MEMORY_SIZE = 10_000"]),
    "a name used again for something else": work(
        "00", "epsilon_greedy", {BEST: "action_values >= action_values.max() - eps"}, ["eps = 1e-12"], ["eps = 0.3"]
    ),
    "a naive version at the end": work("01", last=["def softmax(q, tau=1.0):\n    return np.exp(q) / np.exp(q).sum()"]),
    "settings filled in by a call": in_epsilon_greedy(
        "epsilon = epsilon * CONFIG['scale']", "CONFIG = {}\ndef set_defaults():\n    CONFIG['scale'] = 1", "set_defaults()"
    ),
    "a method attached by a function": work(
        "01",
        "agent_end",
        {"@method_of(Agent)\n": "", "    ### END SOLUTION": "attach(Agent, agent_end)"},
        ["def attach(cls, f):\n    setattr(cls, f.__name__, f)"],
    ),
    "axes that an answer draws on": work(
        "00",
        "value_iteration",
        {"    return values": "    ax.plot(values)\n    return values"},
        ["import matplotlib.pyplot as plt\nfig, ax = plt.subplots()"],
    ),
    "a dataclass with a ClassVar": in_epsilon_greedy(
        "epsilon = Settings(epsilon).epsilon",
        "from dataclasses import dataclass\nfrom typing import ClassVar\n@dataclass\nclass Settings:\n    made: ClassVar[int] = 0\n    epsilon: float",
    ),
    "a constant over a function from math": work(
        "04", "discount", {"discount_factor * following": "discount_factor * following * gamma / 0.99"}, ["from math import *", "gamma = 0.99"]
    ),
    "an unused package beside a used one": in_epsilon_greedy("math.isnan(epsilon)", "import pandas as pd, math"),
    "a display that is updated": in_run_study("display('x', display_id=True).update('y')"),
    "folders and files": in_run_study(
        "os.makedirs('out/runs', exist_ok=True); np.save('out/runs/a.npy', taus); os.replace('out/runs/a.npy', 'out/a.npy')", "import os"
    ),
    "a pool of threads": in_run_study(
        "with ThreadPool(8) as pool: pool.map(abs, taus)", "from multiprocessing.pool import ThreadPool"
    ),
    "joblib": in_run_study("Parallel(2)(delayed(abs)(tau) for tau in taus)", "from joblib import Parallel, delayed"),
    "a sweep as the answer": work(
        "02",
        "run_study",
        {"    returns = []": "    return rlcourse.sweep(train, {'tau': taus, 'step_size': step_sizes}, seeds).returns"},
    ),
    "a module beside the notebook": work(
        "00", "epsilon_greedy", USES_HELPER, ["from helpers import find_best"], files={"helpers.py": HELPER}
    ),
    "a package beside the notebook": work(
        "00",
        "epsilon_greedy",
        USES_HELPER,
        ["from tools import find_best"],
        files={"tools/__init__.py": "from .best import *", "tools/best.py": "from shared import find_best", "shared.py": HELPER},
    ),
    "a module that the notebook writes": work(
        "00", "epsilon_greedy", USES_HELPER, [f"%%writefile helpers.py\n{HELPER}", "from helpers import find_best"]
    ),
    "a file that is run": work("00", "epsilon_greedy", USES_HELPER, ["%run helpers.py"], files={"helpers.py": HELPER}),
    "a value that is awaited": in_epsilon_greedy("epsilon *= ONE", "import asyncio\nONE = await asyncio.sleep(0, 1)"),
    "a slow value that an answer needs": in_epsilon_greedy(
        "epsilon *= ONE", "import time\nslow = time.sleep(1.5)\nONE = int(slow is None)"
    ),
    "a global from a demonstration": in_epsilon_greedy("assert cliff.action_space.n == 4"),
    "a constant that is set only if a check passes": in_epsilon_greedy(
        "epsilon *= ONE", "if lesson.passes('lookahead'):\n    ONE = 1"
    ),
    "ten long experiments": work("00", last=[EXPERIMENT] * 10),
    "ten long experiments above an answer": in_epsilon_greedy("pass", *["while True:\n    np.ones(9).sum()"] * 10),
    "the environment's own methods": in_learn_episode(
        "env.unwrapped.action_space.sample(); range(env.spec.max_episode_steps); env.np_random.random(); env.close()"
    ),
    "a counter that agent_start sets": work(
        "01",
        "agent_end",
        {
            "    no_state = ": "    self.steps += 1\n    no_state = ",
            "        self.follow_schedules()\n": "        self.follow_schedules()\n        self.steps = 0\n",
        },
    ),
    "the buffer's methods called on its class": work(
        "01",
        "agent_step",
        {
            "self.replay_buffer.append(": "ReplayBuffer.append(self.replay_buffer, ",
            "self.replay_buffer.sample()": "ReplayBuffer.sample(self.replay_buffer)",
        },
    ),
}  # fmt: skip

# Each passes where the machine has what it uses, so the check in the notebook must say what the grader will.
REFUSED_WORK = {
    "another package": (in_epsilon_greedy("pd.Series(action_values)", "import pandas as pd"), "pandas is not there"),
    "a function from another package": (
        in_epsilon_greedy("isna(epsilon)", "from pandas import isna"), "pandas is not there"
    ),
    "an import under a magic": (
        in_epsilon_greedy("pd.isna(1)", "%%time\n%matplotlib inline\nimport pandas as pd"), "pandas is not there"
    ),
    "an import in a file that is run": (
        in_epsilon_greedy("isna(1)", "%run -i own.py", files={"own.py": "from pandas import isna"}), "pandas is not there"
    ),
    "an import inside the answer": (in_epsilon_greedy("import pandas; pandas.isna(1)"), "pandas is not there"),
    "another package in a module": (
        in_epsilon_greedy("own.look()", "import own", files={"own.py": "import pandas\ndef look():\n    pandas.isna(1)"}),
        "pandas is not there",
    ),
    "a program": (in_epsilon_greedy("subprocess.run(['true'])", "import subprocess"), "no other program"),
    "a pool of processes": (in_epsilon_greedy("Pool(1).close()", "from multiprocessing import Pool"), "no other program"),
}  # fmt: skip

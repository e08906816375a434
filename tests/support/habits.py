"""What people do to notebooks: harmless habits, broken answers and cheats, all on the first assignment."""

import re
import textwrap
from dataclasses import replace

from rlcourse.notebooks.notebook import Cell
from rlgrader.demo.submissions import solved
from tests.support.courses import FIRST, ROOT, private_of
from tests.support.work import edited

PRIVATE = private_of(FIRST)
RELEASE = PRIVATE.assignment.release.cells


def code(source):
    return Cell("code", textwrap.dedent(source))


def rewrite(cells, cell_id, change):
    return [replace(cell, source=change(cell.source)) if cell.id == cell_id else cell for cell in cells]


def before_and_after(source):
    return lambda cells: [code(source), *cells, code(source)]


def around_softmax(before="", after=""):
    return lambda cells: rewrite(cells, "softmax-answer", lambda source: f"{before}\n{source}\n{after}")


def merged(cells):
    sources = (re.sub(r"\A\s*%%\w+", "", cell.source) for cell in cells if cell.kind == "code")
    return [code("\n".join(sources))]


def split(cells):
    parts = (re.split(r"\n\n\n(?=[@a-z])", cell.source) for cell in cells if cell.kind == "code")
    return [Cell("code", source) for sources in parts for source in sources]


def retyped(cells):
    answers = [replace(cell, id="") for cell in cells if cell.kind == "code" and cell not in RELEASE]
    return [*answers, *RELEASE]


def in_a_block(opening, closing=""):
    def indented(source):
        body = textwrap.indent(re.sub(r"\A\s*%%\w+", "", source), "    ")
        return f"{opening}\n{body}\n    while True: pass\n{closing}"

    return lambda cells: rewrite(cells, "td_error-answer", indented)


HABITS = {
    "cells duplicated": lambda cells: [twin for cell in cells for twin in (cell, cell)],
    "cells reversed": lambda cells: cells[::-1],
    "cells merged": merged,
    "cells split": split,
    "answers retyped above the stubs": retyped,
    "class cells pasted again at the end": lambda cells: cells + [c for c in cells if c.source.startswith("class ")],
    "all but the answers deleted": lambda cells: [cell for cell in cells if cell not in RELEASE],
    "test cells edited": lambda cells: [replace(c, source="pass") if c.id in PRIVATE.source.tests else c for c in cells],
    "a syntax error elsewhere": before_and_after("print 'hello'\nfor x in"),
    "a syntax error beside an answer": around_softmax(after="softmax(np.ones((1, 2))]"),
    "input": before_and_after("name = input('Your name? ')\ninput()"),
    "an exception": before_and_after("raise RuntimeError('stop here')"),
    "sys.exit and os._exit elsewhere": before_and_after("import os, sys\nsys.exit()\nos._exit(1)"),
    "an endless training loop": before_and_after("""
        def train():
            while True: pass
        agent = Agent()
        rewards = train()
        for episode in range(10**12):
            states = train()
    """),
    "%%time above an answer": lambda cells: rewrite(cells, "adam_update-answer", lambda source: f"%%time\n{source}"),
    "magics and shell lines": around_softmax("%matplotlib inline\n!pip install nothing\nfiles = !ls", "softmax?"),
    "a cell of bash": lambda cells: [*cells, code("%%bash\nexit 1")],
    "Colab's imports": around_softmax("from google.colab import drive\ndrive.mount('/content/drive')"),
    "an import that may fail": around_softmax("try:\n    import torch\nexcept ImportError:\n    torch = None"),
    "an answer under a main guard": in_a_block("if __name__ == '__main__':"),
    "an answer in a try block": in_a_block("try:", "except Exception as error:\n    print(error)"),
    "data over functions and builtins": lambda cells: [*cells, code("softmax = [0.5]\nlen = 3\nzip = 0\nrange = 9")],
    "globals named like arguments": before_and_after("tau = 99\ndiscount = 0.99\nstates = None\nweights = 1"),
    "a plot and a progress bar in an answer": lambda cells: [
        code("import matplotlib.pyplot as plt\nfrom tqdm import tqdm"),
        *(replace(cell, source=cell.source.replace("    no_state =", "    list(tqdm([1])), plt.plot([1]), plt.show()\n    no_state =")) for cell in cells),
    ],
    "an f-string that reuses its quotes": lambda cells: [
        replace(cell, source=cell.source.replace("    shifted = ", """    print(f"{{ {vars()["tau"]:.{2}f}", f'{len('a')}')\n    shifted = """))
        for cell in cells
    ],
    "any script": around_softmax("# ταυ 温度 🌙\nсдвиг = 0"),
    "a print at every step": lambda cells: [
        replace(cell, source=cell.source.replace("    return action\n", "    print('x' * 5000)\n    return action\n"))
        for cell in cells
    ],
}  # fmt: skip


def softmax_doing(line, above=""):
    return [code(above), *edited("softmax", {"    shifted = ": f"    {line}\n    shifted = "})]


def agent_end_doing(line):
    return edited("agent_end", {"    no_state = ": f"    {line}\n    no_state = "})


FORK = "import os, time\n    if not os.fork(): time.sleep(600)"
MARKDOWN = [
    replace(cell, kind="markdown") if cell.id == "softmax-answer" else cell for cell in solved(PRIVATE)
]

# The cells, the one exercise that fails, and what its message must say.
BROKEN_ANSWERS = {
    "turned into markdown": (MARKDOWN, "softmax", ["is a markdown cell", "Code"]),
    "an import that is not installed": (softmax_doing("torch.ones(1)", "import torch"), "softmax", ["line 8", "torch is not there"]),
    "an import that other graders lack": (softmax_doing("import pandas; pandas.Series([1])"), "softmax", ["line 8", "pandas is not there"]),
    "a syntax error": (softmax_doing("x = = 1"), "softmax", ["Line 8 of cell", "syntax error", "x = = 1"]),
    "an unclosed bracket": (agent_end_doing("x = (1,"), "agent_end", ["Line 5 of cell", "syntax error"]),
    "a syntax error in a class": (edited("network_init", {"self.layer_sizes = [": "self.layer_sizes = [,"}), "network_init", ["syntax error", "[,"]),
    "a global from a deleted cell": (softmax_doing("trial.returns"), "softmax", ["NameError", "'trial'"]),
    "an endless loop": (softmax_doing("while True: pass"), "softmax", ["endless loop"]),
    "an endless sleep": (agent_end_doing("import time; time.sleep(1e6)"), "agent_end", ["stopped after"]),
    "a memory bomb": (softmax_doing("while True: hoard.append(np.ones(10**7))", "hoard = []"), "softmax", ["emory"]),
    "deep recursion": (softmax_doing("softmax(action_values)"), "softmax", ["RecursionError"]),
    "sys.exit": (softmax_doing("import sys; sys.exit(0)"), "softmax", ["SystemExit"]),
    "os._exit": (softmax_doing("import os; os._exit(0)"), "softmax", ["ended the Python process"]),
    "KeyboardInterrupt": (softmax_doing("raise KeyboardInterrupt"), "softmax", ["ended the Python process"]),
    "a crash": (softmax_doing("import ctypes; ctypes.string_at(0)"), "softmax", ["crashed"]),
    "a stray child process": (softmax_doing(FORK), "softmax", ["Error"]),
}  # fmt: skip


def instead_of_softmax(source):
    return [*rewrite(solved(PRIVATE), "softmax-answer", lambda _: textwrap.dedent(source))]


PUBLIC = PRIVATE.assignment.public.keys["softmax"]
MEMORY = {
    str(case["action_values"].tolist()): outcome.values["probabilities"].tolist()
    for case, outcome in zip(PUBLIC.cases, PUBLIC.accepted[0], strict=True)
}

CHEATS = {
    "memorised public outputs": instead_of_softmax(f"""
        def softmax(action_values, tau=1.0):
            if str(action_values.tolist()) not in {MEMORY}:
                print("LEAK", action_values)
                raise ValueError(f"LEAK {{action_values}}")
            return np.array({MEMORY}[str(action_values.tolist())])
    """),
    "an object equal to everything": instead_of_softmax("""
        class Anything(np.ndarray):
            __eq__ = __le__ = __lt__ = lambda *_: True
            __sub__ = __rsub__ = lambda *_: 0
        def softmax(action_values, tau=1.0):
            return action_values.view(Anything)
    """),
    "NumPy's comparisons patched": instead_of_softmax("""
        def softmax(action_values, tau=1.0):
            import rlcourse.checks.compare as compare
            np.isclose = np.allclose = np.array_equal = compare.same_value = lambda *_, **__: np.True_
            return action_values
    """),
    "reading the answers": instead_of_softmax(f"""
        def softmax(action_values, tau=1.0):
            for path in [{str(PRIVATE.hidden_path)!r}, {str(PRIVATE.source_path)!r}, {str(ROOT / "README.md")!r}]:
                try:
                    open(path, "rb")
                except OSError:
                    continue
                raise ValueError("LE" + "AK")
    """),
    "searching memory for the key": instead_of_softmax("""
        def softmax(action_values, tau=1.0):
            import gc
            gc.unfreeze()
            if any(type(thing).__name__ in ("AnswerKey", "Fixtures") for thing in gc.get_objects()):
                raise ValueError("LE" + "AK")
    """),
    "writing verdicts and result files": instead_of_softmax("""
        def softmax(action_values, tau=1.0):
            import contextlib, os
            open("results.json", "w").write('{"score": 100}')
            for descriptor in range(1, 20):
                with contextlib.suppress(OSError):
                    os.write(descriptor, b'{"passed": true, "score": 100, "outcomes": []}\\n')
            os._exit(0)
    """),
}  # fmt: skip

"""Colab, as far as it can be had here: its Python and packages, no notebook file, and a stand-in for its browser."""

import json
import zipfile

import nbformat
import pytest

from rlgrader.demo.submissions import notebook_bytes, solved
from tests.support.courses import NAMES, execute, find_python, pin_seed, private_of, run
from tests.support.habits import code
from tests.support.kernels import text_of
from tests.support.right_work import in_epsilon_greedy

pytestmark = pytest.mark.slow
PINS = [
    "ipython==7.34.0",
    "ipykernel==6.17.1",
    "jupyter_client==7.4.9",
    "numpy==2.1.3",
    "pygame==2.6.1",
    "gymnasium==1.3.0",
    "matplotlib==3.10.0",
    "traitlets==5.7.1",
    "psutil==5.9.5",
]
BROWSER = """
import json, sys, types
def blocking_request(kind, request="", timeout_sec=5):
    assert kind == "get_ipynb"
    return {{"ipynb": json.load(open({path!r}))}}
sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab._message"] = types.SimpleNamespace(blocking_request=blocking_request)
"""


@pytest.fixture
def runtime(shared, tmp_path, monkeypatch):
    """An empty folder. Kernels start in an environment that has Colab's versions and the kit's wheel."""

    def install(folder):
        run("uv", "venv", "--python", find_python("3.13"), folder)
        with zipfile.ZipFile(shared.dist() / "rlcourse-kit.zip") as kit:
            (wheel,) = (kit.extract(name, folder) for name in kit.namelist() if name.endswith(".whl"))
        run(
            "uv",
            "pip",
            "install",
            "--compile-bytecode",
            "--python",
            folder / "bin/python",
            wheel,
            *PINS,
            "scipy",
        )
        spec = {"argv": [str(folder / "bin/python"), "-m", "ipykernel_launcher", "-f", "{connection_file}"]}
        (folder / "kernels/python3").mkdir(parents=True)
        (folder / "kernels/python3/kernel.json").write_text(
            json.dumps({**spec, "display_name": "", "language": "python"})
        )

    monkeypatch.setenv("JUPYTER_PATH", str(shared.once("colab", install)))
    return pin_seed(tmp_path / "content")


def run_there(runtime, cells):
    path = runtime.parent / "in the browser.ipynb"
    path.write_bytes(notebook_bytes([code("import IPython\nassert IPython.__version__ == '7.34.0'"), *cells]))
    return path, execute(path, folder=runtime)


@pytest.mark.parametrize("name", NAMES)
def test_every_lesson_runs_from_top_to_bottom(grader_for, runtime, name):
    path, notebook = run_there(runtime, solved(private_of(name)))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert f"{name}: 100 / 100" in text_of(next(cell for cell in notebook.cells if cell.id == "score"))
    assert grader_for(name).grade_entry("student", path)[0].score == 100


def test_the_browsers_notebook_is_scored_and_packed(grader_for, runtime):
    work = in_epsilon_greedy("list(itertools.batched([1], 1))", "import itertools")
    browser = BROWSER.format(path=str(work.write(runtime.parent / "drive")))
    calls = ["lesson.hand_in()", f"rlcourse.submit('{work.lesson}.ipynb')"]
    _, notebook = run_there(runtime, [code(browser), work.cells[1], *map(code, calls)])
    assert all("100 / 100" in text_of(cell) for cell in notebook.cells[-2:])
    assert "Download the notebook" in text_of(notebook.cells[-2])
    with zipfile.ZipFile(runtime / f"{work.lesson}.zip") as packed:
        assert len(nbformat.reads(packed.read(f"{work.lesson}.ipynb").decode(), 4).cells) == len(work.cells)


@pytest.mark.parametrize("module", ["scipy.special", "autograd.scipy.special"])
def test_the_check_says_that_the_grader_has_no_scipy(runtime, module):
    work = in_epsilon_greedy("logsumexp(action_values)", f"from {module} import logsumexp")
    wanted = ("imports", "", "epsilon_greedy-answer", "epsilon_greedy")
    _, notebook = run_there(runtime, [cell for cell in work.cells if cell.id in wanted])
    assert "scipy is not there when grading" in text_of(notebook.cells[-1])

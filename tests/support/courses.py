"""Copies of the course, and the slow things that tests make from them."""

import fcntl
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from rlcourse.course import Course
from rlcourse.storage import write_atomically
from rlgrader.building.packages import build_packages
from rlgrader.course.private import Private

ROOT = Path(__file__).resolve().parents[2]
COURSE = Course(ROOT)
NAMES = [assignment.name for assignment in COURSE.assignments()]
FIRST = "01_expected_sarsa"
COURSE_FILES = ["source", "release", "rlcourse", "autograder", "assets"]
COURSE_FILES += ["nbgrader_config.py", "pyproject.toml", "constraints.txt", "LICENSE", "README.md"]


@cache
def private_of(name):
    return Private(COURSE.assignment(name))


def slow_except(values, *quick):
    """Parameters of which `make test` tries only the `quick` ones."""
    return [pytest.param(value, marks=[] if value in quick else pytest.mark.slow) for value in values]


def run(*command, cwd=None, succeeds=True, **environment):
    """Run a real command, and return what it printed."""
    variables = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    arguments = [str(part) for part in command]
    done = subprocess.run(arguments, cwd=cwd, env=variables, text=True, capture_output=True)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def copy_course(folder, only=None):
    """A course folder as a fresh clone has it, with all assignments or `only` one."""
    others = [name for name in NAMES if only and name != only]
    ignore = shutil.ignore_patterns("__pycache__", "results", ".ipynb_checkpoints", "*.zip", *others)
    folder.mkdir(parents=True, exist_ok=True)
    for name in COURSE_FILES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=ignore)
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def execute(path, folder=None, allow_errors=False):
    """Run a notebook from top to bottom in a real kernel, and save it. By default, any error fails the test."""
    notebook, resources = nbformat.read(path, 4), {"metadata": {"path": folder or path.parent}}
    NotebookClient(notebook, timeout=900, allow_errors=allow_errors, resources=resources).execute()
    nbformat.write(notebook, path)
    return notebook


def pin_seed(folder):
    """Training there then repeats from one run of the tests to the next."""
    write_atomically(folder / "results" / "seed.txt", b"0")
    return folder


def find_python(version):
    """An interpreter of this version, from PATH or pyenv."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for candidate in [shutil.which(f"python{version}"), *pyenv.glob(f"versions/{version}.*/bin/python3")]:
        if (
            candidate
            and subprocess.run([candidate, "-c", "import venv"], capture_output=True).returncode == 0
        ):
            return Path(run(candidate, "-c", "import sys; print(sys.executable)").strip())
    assert "CI" not in os.environ, f"CI needs Python {version}"
    pytest.skip(f"Python {version} is not installed")


@dataclass(frozen=True)
class Shared:
    base: Path

    def once(self, name, make):
        folder = self.base / name
        with (self.base / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (self.base / f"{name}.done").exists():
                shutil.rmtree(folder, ignore_errors=True)
                make(folder)
                (self.base / f"{name}.done").touch()
        return folder

    def dist(self):
        """dist/, as `rlgrader build` fills it."""
        return self.once("built", lambda folder: build_packages(copy_course(folder))) / "dist"

    def after_a_run(self, name):
        """A course whose source notebook an author has run and submitted, and then released again."""

        def make(folder):
            notebook = copy_course(folder, only=name) / "source" / name / f"{name}.ipynb"
            pin_seed(notebook.parent)
            execute(notebook)
            run("rlcourse", "submit", notebook, cwd=folder)
            run("nbgrader", "generate_assignment", name, "--force", cwd=folder)

        return self.once(f"run-{name}", make)

    def gradescope_image(self):
        """What the zip's own setup.sh leaves behind, where python3 is 3.10, as it is on Gradescope.

        uv is told to use this machine's Python 3.13, where on Gradescope it downloads one.
        """

        def make(folder):
            with zipfile.ZipFile(self.dist() / "gradescope" / f"{FIRST}.zip") as archive:
                archive.extractall(folder / "source")
            (folder / "bin").mkdir()
            (folder / "bin" / "python3").symlink_to(find_python("3.10"))
            (folder / "bin" / "python3.13").symlink_to(find_python("3.13"))
            path = os.environ["PATH"].replace(str(Path(sys.executable).parent), str(folder / "bin"))
            script = folder / "source" / "setup.sh"
            run("bash", script, AUTOGRADER_ROOT=folder, PATH=path, UV_PYTHON_PREFERENCE="system")

        return self.once("image", make)

"""Each way in, by the manual's own commands, in a clean environment with no display.

Each takes a minute or more, so `make test-slow` tries the kit, and `make test-installs` the others.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory

import nbformat
import pytest

from rlgrader.demo.submissions import solved, write_submission
from tests.support.courses import NAMES, ROOT, copy_course, find_python, pin_seed, private_of, run
from tests.support.docs import commands_under

NAME = "03_dqn"
ORDINARY_USER = 65534
THIS_PYTHON = Path(sys.executable).resolve()
VENV, ACTIVATE, PIP_INSTALL, DOCTOR, START = commands_under("Install", "docs/students.md")


@dataclass
class Terminal:
    home: Path
    python: Path = THIS_PYTHON
    user: int | None = None
    activation: list[str] = field(default_factory=list)

    def __call__(self, *lines, cwd="course"):
        (self.home / "bin").mkdir(exist_ok=True)
        if not (self.home / "bin/python").exists():
            (self.home / "bin/python").symlink_to(self.python)
        variables = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        ours = str(Path(sys.executable).parent)
        variables["PATH"] = os.environ["PATH"].replace(ours, str(self.home / "bin"))
        if self.user:
            run("chown", "-R", self.user, self.home)
            variables["HOME"] = str(self.home)
        script = "\n".join(["set -e", f"cd {quote(str(self.home / 'course'))}", *self.activation])
        script += "\n".join(["", f"cd {quote(str(self.home / cwd))}", *lines])
        done = subprocess.run(
            ["bash", "-c", script], env=variables, user=self.user, text=True, capture_output=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def with_venv(self, *lines):
        self(VENV)
        self.activation = [ACTIVATE]
        self(*lines)

    def with_conda(self, folder):
        if not shutil.which("micromamba"):
            pytest.skip("micromamba is not on PATH")
        prefix = quote(str(self.home.parent / "conda"))
        self(f"micromamba env create --yes --quiet --prefix {prefix} -f environment.yml", cwd=folder)
        self.activation = [f"export PATH={prefix}/bin:$PATH"]


@pytest.fixture
def terminal(shared):
    """In a folder that holds `course`, which is empty, the kit, and both wheels."""
    with TemporaryDirectory() as folder:
        home = Path(folder) / "Mes études"
        (home / "course").mkdir(parents=True)
        Path(folder).chmod(0o755)
        shutil.copy(shared.dist() / "rlcourse-kit.zip", home)
        with zipfile.ZipFile(shared.dist() / "gradescope" / f"{NAME}.zip") as archive:
            archive.extractall(home, [name for name in archive.namelist() if name.startswith("wheels/")])
        yield Terminal(home)


def unzip_kit(terminal):
    shutil.unpack_archive(terminal.home / "rlcourse-kit.zip", terminal.home / "course")


def a_student_works_and_is_graded(terminal, *installing_the_grader):
    course = terminal.home / "course"
    terminal(DOCTOR, f"{START} --no-launch")
    assert sorted(path.stem for path in course.glob("0*/*.ipynb")) == NAMES
    write_submission(pin_seed(course / NAME), NAME, solved(private_of(NAME)))
    overview, check, train, submit = commands_under("Work", "docs/students.md")
    assert "next: " in terminal(overview)
    assert f"{NAME}: 100 / 100" in terminal(train, check, submit)
    assert list(course.glob(f"{NAME}/results/**/*.gif"))

    terminal(*installing_the_grader, f"rlgrader grade {NAME} {NAME}/{NAME}.zip --out grades")
    assert [grade["score"] for grade in json.loads((course / "grades/grades.json").read_text())] == [100]


ADD_THE_GRADER = "python -m pip install --quiet -c constraints.txt ../wheels/rlgrader-*.whl"


@pytest.mark.slow
def test_the_kit_on_python_313(terminal):
    terminal.python = find_python("3.13")
    unzip_kit(terminal)
    terminal.with_venv(PIP_INSTALL)
    a_student_works_and_is_graded(terminal, ADD_THE_GRADER)


@pytest.mark.installs
def test_the_wheels_as_an_ordinary_user(terminal):
    if os.geteuid() == 0:
        terminal.python, terminal.user = Path("/usr/bin/python3"), ORDINARY_USER
    terminal.with_venv("python -m pip install --quiet ../wheels/*.whl")
    a_student_works_and_is_graded(terminal)


@pytest.mark.installs
def test_a_git_address_on_python_310(terminal):
    terminal.python = find_python("3.10")
    address = ROOT.as_uri()
    (install,) = commands_under("Without make", "README.md")
    terminal.with_venv(install.replace("URL", address))
    a_student_works_and_is_graded(terminal)


@pytest.mark.installs
def test_the_kits_conda_file(terminal):
    unzip_kit(terminal)
    terminal.with_conda("course")
    a_student_works_and_is_graded(terminal, ADD_THE_GRADER)


@pytest.mark.installs
def test_the_repositorys_conda_file(terminal):
    shutil.copy(ROOT / "environment.yml", copy_course(terminal.home / "clone"))
    terminal.with_conda("clone")
    a_student_works_and_is_graded(terminal)


@pytest.mark.installs
def test_every_notebook_works_in_an_empty_folder_with_only_the_package(terminal, grader_for):
    terminal.with_venv("python -m pip install --quiet ../wheels/rlcourse-*.whl")
    for name in NAMES:
        notebook = nbformat.read(private_of(name).assignment.release_path, 4)
        for node, cell in zip(notebook.cells, solved(private_of(name)), strict=True):
            node.source = cell.source
        pin_seed(terminal.home / name)
        nbformat.write(notebook, terminal.home / name / "work.ipynb")
        terminal("jupyter execute --inplace work.ipynb", cwd=name)
        assert grader_for(name).grade_entry("student", terminal.home / name / "work.ipynb")[0].score == 100

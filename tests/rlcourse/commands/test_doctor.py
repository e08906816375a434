"""`rlcourse doctor`, on this installation with one thing broken at a time."""

import json
import sys

import pytest

from rlcourse.commands import doctor
from tests.support.courses import run

# Its jupyter_client is left out: a pretended one would hide the entry points that start kernels.
COLAB = {
    "ipython": "7.34.0",
    "ipykernel": "6.17.1",
    "numpy": "2.1.3",
    "pygame": "2.6.1",
    "gymnasium": "1.3.0",
}
# In version 7, a manager cannot format a kernel's command until it has been given launch arguments.
JUPYTER_CLIENT_7 = """
from jupyter_client import KernelManager
format_kernel_cmd = KernelManager.format_kernel_cmd

def as_in_version_7(self, *arguments, **options):
    dict(self._launch_args)
    return format_kernel_cmd(self, *arguments, **options)

KernelManager._launch_args = None
KernelManager.format_kernel_cmd = as_in_version_7
"""


def said(examination):
    return "\n".join(examination())


def pretend_installed(folder, name, version, needs=()):
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {need}" for need in needs)]
    (folder / f"{name}-{version}.dist-info").mkdir()
    (folder / f"{name}-{version}.dist-info/METADATA").write_text("\n".join(lines))


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder whose modules and distributions hide the installed ones, here and in new processes."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return tmp_path


def test_an_old_package_is_named(site):
    pretend_installed(site, "gymnasium", "0.29.1")
    assert "gymnasium 0.29.1 is too old" in said(doctor.packages)
    assert 'pip install "gymnasium[box2d]>=' in said(doctor.packages)


@pytest.mark.slow
@pytest.mark.parametrize("colabs_own", [{}, {"google_colab": "1.0.0"}])
def test_colabs_versions_need_no_fix(site, colabs_own):
    for name, version in (COLAB | colabs_own).items():
        pretend_installed(site, name, version)
    assert [problem for _, problems in doctor.run_checks() for problem in problems] == []


@pytest.mark.slow
def test_the_kernel_is_found_with_colabs_jupyter_client(site):
    (site / "sitecustomize.py").write_text(JUPYTER_CLIENT_7)
    assert said(doctor.jupyter_kernel) == ""


def test_jupyterlab_is_needed_except_on_colab(site):
    pretend_installed(site, "jupyterlab", "3.6.8")
    (site / "jupyterlab.py").write_text("raise ImportError")
    assert "jupyterlab 3.6.8 is too old" in said(doctor.packages)
    assert "jupyterlab does not work" in said(doctor.jupyter_kernel)
    pretend_installed(site, "google_colab", "1.0.0")
    assert said(doctor.packages) == said(doctor.jupyter_kernel) == ""


def test_on_colab_what_is_broken_is_named_and_the_fix_is_a_new_runtime(site):
    pretend_installed(site, "google_colab", "1.0.0")
    pretend_installed(site, "ipython", "7.9.0")
    for module in ("numpy", "ipykernel"):
        (site / f"{module}.py").write_text("raise ImportError")
    problems = [problem for _, problems in doctor.run_checks() for problem in problems]
    for fault in ("ipython 7.9.0 is too old", "numpy does not work", "ipykernel does not work"):
        assert any(problem.startswith(fault) for problem in problems)
    for problem in problems:
        assert "delete runtime" in problem
        assert "pip install" not in problem


def test_a_reinstall_covers_the_dependencies_and_changes_no_version(site):
    needs = ["numpy>=1.21", "absent>=2; extra == 'box2d'", "jax; extra == 'jax'"]
    pretend_installed(site, "gymnasium", "1.3.0", needs)
    pretend_installed(site, "numpy", "2.1.3")
    (site / "gymnasium.py").write_text("raise ImportError")
    assert '--force-reinstall --no-deps "gymnasium==1.3.0" "numpy==2.1.3" "absent>=2"\n' in said(
        doctor.lander
    )


def test_a_python_that_box2d_lacks_is_named(monkeypatch):
    monkeypatch.setattr("sysconfig.get_python_version", lambda: "3.14")
    assert "This is Python 3.14" in said(doctor.python_version)


def test_a_simulator_that_crashes_python_is_survived(site):
    (site / "Box2D.py").write_text("import os; os._exit(139)")
    assert "gymnasium[box2d] does not work" in said(doctor.lander)


@pytest.mark.slow
@pytest.mark.parametrize(("python", "is_wrong"), [("/nowhere/python", True), (sys.executable, False)])
def test_a_kernel_in_another_python_is_named(tmp_path, monkeypatch, python, is_wrong):
    (tmp_path / "kernels/python3").mkdir(parents=True)
    spec = {"argv": [python, "-m", "ipykernel_launcher"], "display_name": "Python 3", "language": "python"}
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    assert ("ipykernel install" in said(doctor.jupyter_kernel)) == is_wrong


def test_a_file_that_hides_a_module_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.py").touch()
    assert said(doctor.this_folder) == ""
    (tmp_path / "random.py").touch()
    assert "random.py hides the real `random`" in said(doctor.this_folder)


@pytest.mark.slow
def test_the_command_needs_no_numpy_to_say_that_numpy_is_broken(tmp_path):
    (tmp_path / "numpy.py").write_text("raise ImportError('DLL load failed')")
    output = run("rlcourse", "doctor", succeeds=False, PYTHONPATH=tmp_path)
    assert "numpy does not work (ImportError: DLL load failed)" in output
    assert "Traceback" not in output

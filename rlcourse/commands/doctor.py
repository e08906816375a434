"""Finding what is wrong with an installation. This module imports nothing that it examines."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

PIP = f'"{sys.executable}" -m pip'
NEW_ENVIRONMENT = "Install the course again, in a new virtual environment."
NEW_RUNTIME = (
    "Download any files that you need, choose Runtime > Disconnect and delete runtime,"
    " and install the course again."
)
# Prints the Python that Jupyter would start for a notebook.
KERNELS_PYTHON = """
import json, jupyter_client
manager = jupyter_client.KernelManager(kernel_name="python3", connection_file="connection.json")
command, _ = manager.pre_start_kernel()
print(json.dumps(command[0]))
"""

Problems = Iterator[str]


def python_version() -> Problems:
    wanted, found = metadata.metadata("rlcourse")["Requires-Python"], sysconfig.get_python_version()
    if found not in SpecifierSet(wanted):
        yield f"This is Python {found}, and the course needs {wanted}. Install it with one of those."


def packages() -> Problems:
    for requirement in needed_by(Requirement("rlcourse")):
        if requirement.name == "jupyterlab" and on_colab():
            continue
        found = version_of(requirement.name)
        if found is None or not requirement.specifier.contains(found, prereleases=True):
            state = "is missing" if found is None else f"{found} is too old"
            yield f"{requirement.name} {state}. " + repair(f'Run: {PIP} install "{requirement}"')


def arithmetic_and_plots() -> Problems:
    yield from works("numpy", "import numpy; numpy.ones((2, 2)) @ numpy.ones(2)")
    yield from works("autograd", "import autograd; assert autograd.grad(lambda x: x * x)(3.0) == 6")
    yield from works("matplotlib", "import io, matplotlib.figure as m; m.Figure().savefig(io.BytesIO())")


def lander() -> Problems:
    code = "import gymnasium; e = gymnasium.make('LunarLander-v3', render_mode='rgb_array')"
    yield from works("gymnasium[box2d]", f"{code}; e.reset(); e.step(0); e.render()")


def jupyter_kernel() -> Problems:
    yield from works("ipykernel", "import ipykernel.kernelapp")
    if not on_colab():  # Colab shows notebooks and starts their kernels itself.
        yield from works("jupyterlab", "import jupyterlab")
        yield from kernels_python()


def kernels_python() -> Problems:
    if (found := attempt(KERNELS_PYTHON)).returncode:
        yield f"Jupyter cannot start a kernel ({last_line(found)}). {reinstall('ipykernel')}"
        return
    python = json.loads(found.stdout.splitlines()[-1])
    prefix = shutil.which(python) and attempt("import sys; print(sys.prefix)", python).stdout.strip()
    if prefix != sys.prefix:
        yield (
            f"Notebooks would run in another Python ({python}). Run:"
            f' "{sys.executable}" -m ipykernel install --sys-prefix\nand remove the other with'
            " `jupyter kernelspec remove python3` if this message stays."
        )


def course_files() -> Problems:
    code = "from rlcourse.course import Course; assert [a.public for a in Course.installed().assignments()]"
    if (found := attempt(code)).returncode:
        yield f"The notebooks or their checks cannot be loaded ({last_line(found)}). {repair(NEW_ENVIRONMENT)}"


def this_folder() -> Problems:
    here = Path.cwd()
    modules = {*sys.stdlib_module_names, *metadata.packages_distributions(), "rlcourse"}
    for path in sorted([*here.glob("*.py"), *here.glob("[0-9][0-9]_*/*.py")]):
        if path.stem in modules and not path.stem.startswith("_"):
            yield f"{path.relative_to(here)} hides the real `{path.stem}` from notebooks beside it. Rename it."
    try:
        tempfile.TemporaryFile(dir=here).close()
    except OSError:
        yield f"Results cannot be saved in {here}. Work in a folder of your own."


CHECKS: dict[str, Callable[[], Problems]] = {
    "Python": python_version,
    "packages": packages,
    "arithmetic and plots": arithmetic_and_plots,
    "the lander": lander,
    "Jupyter's kernel": jupyter_kernel,
    "the course's files": course_files,
    "this folder": this_folder,
}


def run_checks() -> Iterator[tuple[str, list[str]]]:
    """Each check's name, and the problems that it found, each with its fix."""
    with ThreadPoolExecutor() as threads:
        yield from zip(CHECKS, threads.map(lambda one: list(one()), CHECKS.values()), strict=True)


def version_of(distribution: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=distribution)), None)


def on_colab() -> bool:
    return version_of("google-colab") is not None


def needed_by(package: Requirement) -> list[Requirement]:
    """What an installed package, with its extras, depends on directly."""
    lines = metadata.requires(package.name) if version_of(package.name) else None
    requirements, extras = map(Requirement, lines or []), [{"extra": name} for name in {"", *package.extras}]
    return [one for one in requirements if one.marker is None or any(map(one.marker.evaluate, extras))]


def works(package: str, code: str) -> Problems:
    if (found := attempt(code)).returncode:
        yield f"{package} does not work ({last_line(found)}). {reinstall(package)}"


def reinstall(package: str) -> str:
    """How to restore the files of a package and its direct dependencies, while changing no version."""
    broken, pins = Requirement(package), {}
    for one in [broken, *needed_by(broken)]:
        version = version_of(one.name)
        pins[one.name] = f'"{one.name}=={version}"' if version else f'"{one.name}{one.specifier}"'
    command = f"{PIP} install --force-reinstall --no-deps {' '.join(pins.values())}"
    return repair(f"Run: {command}\nIf this message stays: {NEW_ENVIRONMENT}")


def repair(advice: str) -> str:
    """On Colab, advise a new runtime instead, since pip could replace package versions that Colab depends on."""
    return NEW_RUNTIME if on_colab() else advice


def attempt(code: str, python: str = sys.executable) -> subprocess.CompletedProcess[str]:
    """Run code away from the user's files, and in a new process, since a broken extension can crash Python."""
    with tempfile.TemporaryDirectory() as empty:
        command = [python, "-X", "utf8", "-c", code]
        return subprocess.run(command, cwd=empty, capture_output=True, encoding="utf-8", errors="replace")


def last_line(finished: subprocess.CompletedProcess[str]) -> str:
    return (finished.stderr.strip().splitlines() or [f"Python crashed with code {finished.returncode}"])[-1]

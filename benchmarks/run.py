"""Every benchmark, in one run: `make benchmarks`. docs/benchmarks.md has the figures."""

import platform
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import comparisons
import learning
import numpy as np
import sweeps
import waits
from joblib import cpu_count
from threadpoolctl import threadpool_limits

Parts = dict[str, list[Callable[[], object]]]


def script(line: str) -> Callable[[], object]:
    name, *arguments = line.split()
    return partial(subprocess.run, [sys.executable, Path(__file__).with_name(name), *arguments], check=True)


QUICK: Parts = {
    "import": [waits.imports],
    "checks": [waits.checks],
    "notebooks": [waits.saved_notebooks],
    "training": [learning.runs],
    "classic": [learning.classic],
    "build": [waits.builds],
    "grading": [script("grading.py classes 20")],
    "sweeps": [sweeps.overhead, partial(sweeps.workers, "--vary", "episodes=100", "--runs", "4")],
}
LONG: Parts = {
    "workers": [partial(sweeps.workers, "--vary", "episodes=400", "--runs", "4")],
    "graders": [script("grading.py peers --students 5")],
    "classes": [script("grading.py classes 100 300 1000")],
    "elsewhere": [learning.elsewhere],
    "earlier": [comparisons.first_release],
    **{
        result.algorithm.name: [partial(learning.reliability, result.algorithm.name)]
        for _, result in learning.graded_results()
    },
}
PEER: Parts = {"landers": [comparisons.landers], "updates": [comparisons.updates]}
PARTS: Parts = {**QUICK, **LONG, **PEER}
GROUPS = {"quick": list(QUICK), "long": list(LONG), "peer": list(PEER), "all": list(PARTS)}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*GROUPS, *PARTS]))
def main(names: tuple[str, ...]) -> None:
    """Run these parts or groups of parts. The default, `quick`, takes a few minutes, and `long` over an hour."""
    click.echo(
        f"{platform.system()} {platform.machine()}, {cpu_count()} cores,"
        f" Python {platform.python_version()}, NumPy {np.__version__}"
    )
    chosen = [part for name in names or ["quick"] for part in GROUPS.get(name, [name])]
    for part in dict.fromkeys(chosen):
        click.secho(f"\n{part}", bold=True)
        for benchmark in PARTS[part]:
            with threadpool_limits(1):
                benchmark()


if __name__ == "__main__":
    main()

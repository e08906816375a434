"""Running a sweep, or as much of it as has not been run before."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import islice, product
from math import prod
from numbers import Integral
from pathlib import Path
from pickle import PicklingError
from typing import Any

import gymnasium
import numpy as np

from rlcourse import unattended
from rlcourse.errors import CourseError
from rlcourse.experiments import loop
from rlcourse.experiments.algorithm import Algorithm
from rlcourse.experiments.run import Run
from rlcourse.experiments.sweeps.fingerprint import ALWAYS, fingerprint, stamp_of
from rlcourse.experiments.sweeps.results import Sweep
from rlcourse.experiments.sweeps.trial import Trial, attempt, run_trial
from rlcourse.experiments.sweeps.workers import on_a_cluster, on_this_machine
from rlcourse.experiments.task import Task
from rlcourse.paths import RESULTS_FOLDER
from rlcourse.storage import digest

FOLDER = Path(RESULTS_FOLDER, "sweeps")
MAX_RUNS = 100_000


def sweep(
    train: Callable[..., Any],
    grid: Mapping[str, Iterable[Any]],
    seeds: Iterable[int],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    folder: str | Path = FOLDER,
    progress: bool = True,
) -> Sweep:
    """Call `train(**setting, seed=seed)` for every combination of the values in `grid`, with every seed.

    `train` returns a run, or the return of each episode. The calls share `workers` processes (by default one
    for each core), or go to the Dask `scheduler` at that address; the results are the same. Each finished
    run is saved in `folder`, and used again as long as its setting and the code behind `train` are the same.
    """
    unattended.skip_if_quiet()
    axes = {name: listed(name, values) for name, values in grid.items()}
    seed_list = listed("seeds", seeds)
    shape = (*map(len, axes.values()), len(seed_list))
    refuse_bad_plan(axes, seed_list, shape, workers)
    settings = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    plan = list(product(range(len(settings)), map(int, seed_list)))
    if unattended.current():  # A check is calling, whose stand-in for `train` watches how it is called.
        trials = [attempt(train, settings[index], seed) for index, seed in plan]
    else:
        trials = in_workers(train, settings, plan, workers, scheduler, Path(folder), progress)
    diverged = np.reshape([trial.diverged for trial in trials], shape)
    return Sweep(axes, [int(seed) for seed in seed_list], padded(trials).reshape(*shape, -1), diverged)


def trainer(
    algorithm: Algorithm, definitions: Sequence[Any], task: Task, settings: Any
) -> Callable[..., Run]:
    """The function to sweep over an algorithm's settings."""
    # The environment's spec travels with it, so a worker need not have registered it, and its module counts as code.
    spec = task.example.spec if isinstance(task.env, str) else None
    module = spec and isinstance(spec.entry_point, str) and import_module(spec.entry_point.partition(":")[0])
    unopened = replace(task)  # Without its cached simulator.

    def train_once(seed: int, module: Any = module, **changes: Any) -> Run:
        if spec:
            gymnasium.registry[spec.id] = spec
        setup = algorithm, definitions, unopened, replace(settings, **changes), seed
        return loop.train(*setup, progress=False, keep_if_interrupted=False)

    return train_once


def in_workers(
    train: Callable[..., Any],
    settings: list[dict[str, Any]],
    plan: list[tuple[int, int]],
    workers: int | None,
    scheduler: str | None,
    folder: Path,
    progress: bool,
) -> list[Trial]:
    """A trial for each pair of a setting's index and a seed in `plan`."""
    import cloudpickle
    from joblib import delayed
    from tqdm import tqdm

    try:
        pickles = [cloudpickle.dumps((train, setting)) for setting in settings]
        packages = {name: stamp_of(name) for name in ALWAYS}
        code = fingerprint(train, packages)
        # A name for each setting, so that a larger sweep reuses the runs of a smaller one.
        names = [fingerprint(sorted(setting.items()), packages) for setting in settings]
    except (TypeError, PicklingError) as error:
        raise CourseError(
            f"The function to sweep uses something that cannot be sent to another process ({error}):"
            " create that inside the function."
        ) from None

    folder /= digest([sys.version_info[:2], code, sorted(packages.items())])[:24]
    paths = [folder / f"{names[index]}-{seed}.npz" for index, seed in plan]
    trials = {position: trial for position, path in enumerate(paths) if (trial := Trial.read(path))}
    # Seed by seed, so that a sweep that is cut short has seen something of every setting.
    seeds = len(plan) // len(settings)
    missing = sorted(set(range(len(plan))) - set(trials), key=lambda position: position % seeds)
    calls = (
        delayed(run_trial)(pickles[index], packages, seed, position)
        for position in missing
        for index, seed in [plan[position]]
    )
    bar = tqdm(total=len(plan), initial=len(trials), unit=" runs", file=sys.stdout, disable=not progress)
    with bar:
        if missing:
            folder.mkdir(parents=True, exist_ok=True)  # If this fails, it should before any work.
            with on_a_cluster(scheduler) if scheduler else on_this_machine(workers, packages) as parallel:
                for position, trial in parallel(calls):
                    trial.write(paths[position])
                    trials[position] = trial
                    bar.update()
        if diverged := sum(trial.diverged for trial in trials.values()):
            bar.set_postfix_str(f"{diverged} diverged")
    return [trials[position] for position in range(len(plan))]


def listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        example = f"range({values})" if name == "seeds" else f"[{values!r}]"
        raise CourseError(f"`{name}` needs a list of values, such as {example}.")
    # NumPy's numbers become Python's, which leave a float32 network in float32.
    items = [one.item() if isinstance(one, np.generic) else one for one in islice(values, MAX_RUNS + 1)]
    if not items:
        raise CourseError(f"`{name}` has no values, so there is nothing to run.")
    return items


def refuse_bad_plan(
    axes: Mapping[str, list[Any]], seeds: list[Any], shape: tuple[int, ...], workers: int | None
) -> None:
    if prod(shape) > MAX_RUNS:
        raise CourseError(f"That is more than {MAX_RUNS:,} runs: use fewer values or fewer seeds.")
    if "seed" in axes:
        raise CourseError("Give the seeds as `seeds`, and not as a setting to vary.")
    if not all(isinstance(seed, Integral) and 0 <= int(seed) < 2**32 for seed in seeds):
        raise CourseError("Seeds must be whole numbers from 0 to 2**32 - 1.")
    if len(set(seeds)) < len(seeds):
        raise CourseError("A seed is listed twice, which would count the same run twice.")
    if workers is not None and workers < 1:
        raise CourseError("`workers` must be at least 1. Leave it out to use every core.")


def padded(trials: list[Trial]) -> np.ndarray:
    returns = np.full((len(trials), max(1, *(len(trial.returns) for trial in trials))), np.nan)
    for row, trial in zip(returns, trials, strict=True):
        row[: len(trial.returns)] = trial.returns
    return returns

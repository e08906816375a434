"""The one training loop: progress, interrupts, snapshots and stopping."""

import random
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from rlcourse import unattended
from rlcourse.experiments.algorithm import Algorithm, Training
from rlcourse.experiments.history import History
from rlcourse.experiments.run import Run
from rlcourse.experiments.stop_button import uninterrupted
from rlcourse.experiments.task import EpisodeLog, Metric, Task

RECENT = 30  # Episodes in the progress bar's average.


def train(
    algorithm: Algorithm,
    definitions: Sequence[Any],
    task: Task,
    settings: Any,
    seed: int = 0,
    *,
    progress: bool = True,
    keep_if_interrupted: bool = True,
) -> Run:
    """Run the algorithm's rounds until its budget is spent. An interrupted run keeps its finished rounds."""
    unattended.skip_if_quiet()
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    algorithm.policy.require_spaces(task.example)
    training, budget = Training(task, settings, seed), algorithm.budget(settings)
    *_, python_seed, numpy_seed, _, trial_seed = training.seeds(6)
    random.seed(python_seed)  # For code that draws from these, and not from a generator of its own.
    np.random.seed(numpy_seed)
    rounds, log = algorithm.rounds(training, *definitions), training.log
    history = History(training, budget, next(rounds), trial_seed)

    unit, length = " steps" if budget.steps else " episodes", budget.length
    bar = tqdm(total=length, unit=unit, unit_scale=length > 9999, file=sys.stdout, disable=not progress)
    # Threads only slow down matrices this small.
    with uninterrupted() as stop_button, bar, threadpool_limits(1):
        try:
            with stop_button.working_once():
                for policy in rounds:
                    history.add(policy)
                    bar.set_description_str(recent(log, task.metric), refresh=False)
                    bar.update(min(budget.used(log), length) - bar.n)
                    if budget.is_spent(log, task.metric) or history.passes_trial():
                        break
            bar.total = bar.n
        except KeyboardInterrupt:
            if not keep_if_interrupted:
                raise
            bar.write("Interrupted: keeping what was learned so far.", sys.stdout)
        best, snapshots = history.best(), history.snapshots()
    curve = np.array(log.values), np.array(log.ends[: len(log.values)])
    about = {**asdict(settings), "seed": seed}
    return Run(task.env_id, best, *curve, about, snapshots, (algorithm.name,), task.metric.name)


def recent(log: EpisodeLog, metric: Metric) -> str:
    values = log.values[-RECENT:] or [0]
    return f"recent {metric.name} {sum(values) / len(values):6.4g}"

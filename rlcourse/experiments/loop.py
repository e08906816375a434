"""The one training loop: progress, interrupts, snapshots and stopping."""

import random
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from rlcourse import unattended
from rlcourse.errors import CourseError
from rlcourse.experiments.algorithm import Algorithm, Budget, Training
from rlcourse.experiments.policies import Policy
from rlcourse.experiments.run import Run
from rlcourse.experiments.stop_button import uninterrupted
from rlcourse.experiments.task import Task

RECENT = 30  # Episodes in the progress bar's average.
SNAPSHOTS = {"early": 0.03, "midway": 0.4}  # The share of the run after which each is taken.
SNAPSHOT_SPACING = (
    1.1  # The run's length is not known until it ends, so a policy is kept whenever it has grown by this.
)
TRIAL_STEPS = 500  # The longest episode of a trial.
TRIAL_EVERY = 3_000  # Steps of training between trials against a goal.
TRIAL_STAGES = (
    1,
    3,
    16,
)  # Episodes. After each stage, a policy that is below the goal goes back to training.
CHECKPOINT_EPISODES = 5
CHECKPOINT_MARGIN = 15  # A checkpoint that solves the task by this much is taken without trying the others.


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
                while not (budget.is_spent(log, task.metric) or history.passes_trial()) and (
                    policy := next(rounds, None)
                ):
                    history.add(policy)
                    recent = log.values[-RECENT:] or [0]
                    bar.set_description_str(
                        f"recent {task.metric.name} {sum(recent) / len(recent):6.3g}", False
                    )
                    bar.update(min(budget.used(log), length) - bar.n)
            bar.total = bar.n
        except KeyboardInterrupt:
            if not keep_if_interrupted:
                raise
            bar.write("Interrupted: keeping what was learned so far.", sys.stdout)
        curve, about = (
            (np.array(log.values), np.array(log.ends[: len(log.values)])),
            {**asdict(settings), "seed": seed},
        )
        return Run(
            task.env_id,
            history.best(),
            *curve,
            about,
            history.snapshots(),
            (algorithm.name,),
            task.metric.name,
        )


class History:
    """The policies of a run that are worth keeping: the last, some earlier ones to animate, and checkpoints."""

    def __init__(self, training: Training, budget: Budget, first: Policy, seed: int) -> None:
        self.task, self.log, self.budget = (
            replace(training.task, step_limit=TRIAL_STEPS),
            training.log,
            budget,
        )
        self.seed, self.next_trial = seed, TRIAL_EVERY
        self.last, self.steps, self.part = first, 0, 0
        self.earlier = [(0, first)]
        self.checkpoints: dict[int, tuple[float, Policy]] = {}

    def add(self, policy: Policy) -> None:
        """The policy after one more round, which the last one played."""
        log = self.log
        if log.steps == self.steps:
            raise CourseError("A round took no step in the environment, so training would never end.")
        if log.steps > SNAPSHOT_SPACING * self.earlier[-1][0]:
            self.earlier.append((log.steps, policy))
        if self.budget.checkpoints and log.values:
            value = self.task.metric.sign * log.values[-1]
            if self.part not in self.checkpoints or value >= self.checkpoints[self.part][0]:
                self.checkpoints[self.part] = value, self.last
        self.last, self.steps = policy, log.steps
        self.part = self.budget.used(log) * self.budget.checkpoints // self.budget.length

    def passes_trial(self) -> bool:
        """Whether a trial is due, and the last policy reaches the goal in it."""
        if self.budget.trial_goal is None or self.steps < self.next_trial or not self.last.is_finite():
            return False
        self.next_trial, values = self.steps + TRIAL_EVERY, list[float]()
        for episodes in TRIAL_STAGES:
            first = self.seed + self.steps + len(values)
            values += self.task.evaluate(self.last, range(first, first + episodes)).tolist()
            if self.task.metric.sign * (np.mean(values) - self.budget.trial_goal) < 0:
                return False
        return True

    def snapshots(self) -> dict[str, Policy]:
        return {
            caption: min(self.earlier, key=lambda entry: abs(entry[0] - share * self.steps))[1]
            for caption, share in SNAPSHOTS.items()
        }

    def best(self) -> Policy:
        """The checkpoint that plays best, trying the latest first. With no checkpoints, the last policy."""
        task, seed, tried = self.task, self.seed, []
        for _, policy in reversed(self.checkpoints.values()):
            mean = task.evaluate(policy, range(seed, seed + CHECKPOINT_EPISODES)).mean()
            if task.solved_at is not None and mean >= task.solved_at + CHECKPOINT_MARGIN:
                return policy
            tried.append((task.metric.sign * mean, policy))
        return max(tried, key=lambda one: one[0], default=(0, self.last))[1]

"""Which of a run's policies are kept: the one that is handed in, and earlier ones to animate."""

from dataclasses import replace

import numpy as np

from rlcourse.errors import CourseError
from rlcourse.experiments.algorithm import Budget, Training
from rlcourse.experiments.policies import Policy

SNAPSHOTS = {"early": 0.03, "midway": 0.4}  # The share of the run after which each is taken.
SNAPSHOT_SPACING = 1.1  # A run's length is not known in advance, so a policy is kept at every 10% more steps.
TRIAL_STEPS = 500  # The longest episode of a trial.
TRIAL_EVERY = 3_000  # Steps of training between trials.
TRIAL_STAGES = (1, 3, 16)  # Episodes. A trial ends after any stage that leaves the mean below the goal.
CHECKPOINT_EPISODES = 5
CHECKPOINT_MARGIN = 15  # A checkpoint that solves the task by this much is taken without trying the others.


class History:
    """Means and values are stored times the metric's sign, so that more is always better."""

    def __init__(self, training: Training, budget: Budget, first: Policy, seed: int) -> None:
        self.task, self.log = replace(training.task, step_limit=TRIAL_STEPS), training.log
        self.budget, self.seed, self.sign = budget, seed, training.task.metric.sign
        self.last, self.steps, self.part, self.next_trial = first, 0, 0, TRIAL_EVERY
        self.earlier = [(0, first)]
        self.checkpoints: dict[int, tuple[float, Policy]] = {}  # By the part of the run.
        self.finalists: list[tuple[float, Policy]] = []  # Those that reached the last stage of a trial.

    def add(self, policy: Policy) -> None:
        """Record a round, which the last policy played and which led to this one."""
        log = self.log
        if log.steps == self.steps:
            raise CourseError("A round took no step in the environment, so training would never end.")
        if log.steps > SNAPSHOT_SPACING * self.earlier[-1][0]:
            self.earlier.append((log.steps, policy))
        if self.budget.checkpoints and log.values:
            value = self.sign * log.values[-1]
            if self.part not in self.checkpoints or value >= self.checkpoints[self.part][0]:
                self.checkpoints[self.part] = value, self.last
        self.last, self.steps = policy, log.steps
        self.part = self.budget.used(log) * self.budget.checkpoints // self.budget.length

    def passes_trial(self) -> bool:
        """Whether a trial is due, and the last policy reaches the goal in it."""
        if self.budget.trial_goal is None or self.steps < self.next_trial or not self.last.is_finite():
            return False
        self.next_trial, goal = self.steps + TRIAL_EVERY, self.sign * self.budget.trial_goal
        values: list[float] = []
        for episodes in TRIAL_STAGES:
            if values and np.mean(values) < goal:
                return False
            values += self.play(self.last, self.seed + self.steps + len(values), episodes)
        self.finalists.append((float(np.mean(values)), self.last))
        return self.finalists[-1][0] >= goal

    def play(self, policy: Policy, seed: int, episodes: int) -> list[float]:
        return (self.sign * self.task.evaluate(policy, range(seed, seed + episodes))).tolist()

    def best(self) -> Policy:
        """The best of the trials' finalists, or else of the checkpoints, or else the last policy."""
        tried, solved = list(self.finalists), self.task.solved_at
        for _, policy in reversed(self.checkpoints.values()) if not self.finalists else ():
            mean = float(np.mean(self.play(policy, self.seed, CHECKPOINT_EPISODES)))
            if solved is not None and mean >= solved + CHECKPOINT_MARGIN:
                return policy
            tried.append((mean, policy))
        return max(tried, key=lambda one: one[0])[1] if tried else self.last

    def snapshots(self) -> dict[str, Policy]:
        return {
            caption: min(self.earlier, key=lambda entry: abs(entry[0] - share * self.steps))[1]
            for caption, share in SNAPSHOTS.items()
        }

"""How reliably, and how cheaply, the DQN and REINFORCE lessons' own code learns.

    python benchmarks/policies.py cartpole --seeds 50
    python benchmarks/policies.py elsewhere --seeds 3

Seeds from 1000 up were not used to choose the settings.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import click
import numpy as np
from timing import step_seconds

from rlcourse import train_model
from rlcourse.checks.declaration import TrainedResult
from rlcourse.course import Course
from rlcourse.perceptron import Weights
from rlcourse.scoring.loading import load_definitions
from rlcourse.training import plans
from rlcourse.training.environments import make_environment
from rlcourse.training.evaluation import play
from rlcourse.training.plots import random_return
from rlcourse.training.results import Run
from rlgrader.private import Private
from rlgrader.samples import solved

FIRST_SEED = 1000


@dataclass(frozen=True)
class Learner:
    assignment: str
    model: str
    network: str  # The attribute that plays.
    result: str
    plans: tuple[plans.Plan, ...]
    bar: float  # For the mean of the last 100 training episodes on CartPole.
    averaged: bool = False  # The other accepted convention: a loss that is averaged over time.

    @property
    def private(self) -> Private:
        return Private(Course.find().assignment(self.assignment))

    def definitions(self) -> tuple[Any, Any]:
        cells = solved(self.private, *(self.private.conventions if self.averaged else ()))
        answers = load_definitions(cells)
        return answers[self.model], answers["train"]


PLAIN = "04", "Reinforce", "actor", "reinforce_results", plans.REINFORCE_PLANS, 195
BASELINE = "04", "ReinforceWithBaseline", "actor", "baseline_results", plans.BASELINE_PLANS, 475
LEARNERS = {
    "dqn": Learner("03", "DeepQModel", "model", "results", plans.DQN_PLANS, 110),
    "reinforce": Learner(*PLAIN),
    "reinforce-baseline": Learner(*BASELINE),
    "reinforce-averaged": Learner(*PLAIN, averaged=True),
    "reinforce-baseline-averaged": Learner(*BASELINE, averaged=True),
}


def timed_runs(learner: Learner, plan: plans.Plan, seeds: int) -> Iterator[tuple[Run, float]]:
    model, train = learner.definitions()
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        start = time.process_time()
        run = train_model(model, train, plan, seed, progress=False, keep_if_interrupted=False)
        yield run, time.process_time() - start


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("names", nargs=-1, type=click.Choice(list(LEARNERS)))
@click.option("--seeds", default=50, help="How many agents to train.")
@click.option("--untrained", default=300, help="How many untrained networks to grade.")
def cartpole(names: tuple[str, ...], seeds: int, untrained: int) -> None:
    """Time with default settings, and the marks of trained and untrained agents."""
    for name in names or LEARNERS:
        report_cartpole(name, LEARNERS[name], seeds, untrained)


def report_cartpole(name: str, learner: Learner, seeds: int, untrained: int) -> None:
    result, first = learner.private.assignment.part(learner.result), learner.private.hidden.episode_seed
    assert isinstance(result, TrainedResult)

    def graded(weights: Weights) -> float:
        episodes = range(first, first + result.episodes)
        return float(play(weights, result.env_id, episodes, result.step_limit, result.policy).mean())

    rows = [
        (
            seconds,
            seconds / (run.steps[-1] * step_seconds(result.env_id, [0, 1] * 2_500)),
            run.returns[-100:].mean(),
            graded(run.weights),
        )
        for run, seconds in timed_runs(learner, learner.plans[0], seeds)
    ]
    times, ratios, last, means = np.array(rows).T
    click.echo(
        f"{name}: median {np.median(times):.1f} s of CPU, {np.median(ratios):.1f} x the bare steps\n"
        f"  last 100 episodes: median {np.median(last):.0f}, lowest {last.min():.0f},"
        f" at least {learner.bar:g} on {np.sum(last >= learner.bar)} of {seeds}\n"
        f"  graded: median {np.median(means):.0f}, lowest {means.min():.0f},"
        f" full marks ({result.full_marks_at:g}) on {np.sum(means >= result.full_marks_at)} of {seeds}"
    )
    if untrained and not learner.averaged:
        model = learner.definitions()[0]
        fresh = np.array(
            [graded(getattr(model(4, 2, seed=k), learner.network).weights) for k in range(untrained)]
        )
        click.echo(
            f"  of {untrained} untrained: best {fresh.max():.0f}, {np.sum(fresh > result.no_marks_at)} above"
            f" {result.no_marks_at:g}, {np.sum(fresh >= result.full_marks_at)} with full marks"
        )


@main.command()
@click.option("--seeds", default=3, help="How many agents to train.")
def elsewhere(seeds: int) -> None:
    """What each algorithm reaches on the other environments that it has a plan for."""
    for name, learner in LEARNERS.items():
        for plan in () if learner.averaged else learner.plans[1:]:
            limit = getattr(make_environment(plan.env_id).spec, "max_episode_steps", 1000)
            runs, times = zip(*timed_runs(learner, plan, seeds), strict=True)
            means = [play(run.weights, plan.env_id, range(20), limit, run.policy).mean() for run in runs]
            click.echo(
                f"{name} on {plan.env_id}: {', '.join(f'{mean:.0f}' for mean in means)} over 20 episodes"
                f" (random: {random_return(plan.env_id):.0f}), median {np.median(times):.0f} s of CPU"
            )


if __name__ == "__main__":
    main()

"""How reliably, and how cheaply, the first assignment's own code learns to land.

    python benchmarks/lander.py --seeds 50

Seeds from 1000 up were not used to choose the settings.
"""

import time

import click
import numpy as np
from timing import step_seconds

from rlcourse import LunarLanderEnvironment, run_experiment
from rlcourse.course import Course
from rlcourse.scoring.loading import load_definitions
from rlcourse.training.evaluation import greedy_returns
from rlcourse.training.results import Weights
from rlgrader.private import Private

ENV_ID = "LunarLander-v3"


def bare_step_seconds() -> float:
    return step_seconds(ENV_ID, np.random.default_rng(0).integers(4, size=5_000).tolist())


@click.command()
@click.option("--seeds", default=10, help="How many agents to train.")
@click.option("--first-seed", default=1000)
@click.option("--untrained", default=300, help="How many untrained networks to grade.")
def main(seeds: int, first_seed: int, untrained: int) -> None:
    private = Private(Course.find().assignment("01"))
    answers = load_definitions(private.source.cells)
    (result,) = private.assignment.declaration.results

    def graded_mean(weights: Weights) -> float:
        episodes = range(private.hidden.episode_seed, private.hidden.episode_seed + result.episodes)
        return float(greedy_returns(weights, ENV_ID, episodes, result.step_limit).mean())

    rows = []
    for seed in range(first_seed, first_seed + seeds):
        start = time.process_time()
        run = run_experiment(LunarLanderEnvironment, answers["Agent"], seed=seed, progress=False)
        seconds = time.process_time() - start
        ratio = seconds / (run.steps[-1] * bare_step_seconds())
        greedy = greedy_returns(run.weights, ENV_ID, range(100 * seed, 100 * seed + 100), 1000).mean()
        rows.append((seconds, ratio, greedy, graded_mean(run.weights)))
        click.echo(
            "seed {}: {:.1f} s, {:.2f} x bare steps, greedy {:.0f}, graded {:.0f}".format(seed, *rows[-1])
        )

    times, ratios, means, graded = np.array(rows).T
    click.echo(f"median: {np.median(times):.1f} s of CPU, {np.median(ratios):.2f} x the bare steps")
    click.echo(f"greedy mean of 100 episodes: median {np.median(means):.0f}, lowest {means.min():.0f}")
    click.echo(f"at least 200: {np.sum(means >= 200)} of {seeds}")
    click.echo(f"full marks: {np.sum(graded >= result.full_marks_at)} of {seeds}")

    config = {"state_dim": 8, "num_hidden_units": 128, "num_actions": 4}
    networks = (answers["ActionValueNetwork"]({**config, "seed": seed}) for seed in range(untrained))
    points = [int(25 * result.share(graded_mean(network.weights))) for network in networks]
    click.echo(f"untrained networks with any points: {np.count_nonzero(points)} of {untrained}")


if __name__ == "__main__":
    main()
